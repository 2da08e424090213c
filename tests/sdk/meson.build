foreach name : ['align', 'containers', 'intervals', 'values']
  test(
    'sdk-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), 'fake-run.c', dependencies: [sdk_dep, glib_dep]),
    suite: 'sdk',
    kwargs: test_options,
  )
endforeach
