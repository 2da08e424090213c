foreach name : ['peaks', 'findings', 'real-profiles']
  test(
    'memory-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name), 'scene.c',
      dependencies: [support_dep, sample_dep],
    ),
    depends: [msprof_host, msprof_worker, memory_plugin],
    suite: 'memory',
    kwargs: test_options,
  )
endforeach
