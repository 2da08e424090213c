foreach name, extra_dep : {'base': sample_dep, 'classes': [], 'reference': parse_dep}
  test(
    'compare-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name), 'results.c',
      dependencies: [support_dep, math_dep, extra_dep],
    ),
    depends: [msprof_host, compare_plugin],
    suite: 'compare',
    kwargs: test_options,
  )
endforeach
