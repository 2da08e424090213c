foreach name : ['calibrate', 'mfu', 'real-profiles', 'tree']
  test(
    'module_statistic-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name), 'scene.c',
      dependencies: [support_dep, sample_dep, sqlite_dep, math_dep],
    ),
    depends: [msprof_host, msprof_worker, module_statistic_plugin],
    suite: 'module_statistic',
    kwargs: test_options,
  )
endforeach
