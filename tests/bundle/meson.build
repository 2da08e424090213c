packing_lib = static_library('msp-packing', files('packing.c'), dependencies: load_support_dep)

foreach name : ['containers', 'damage', 'limits']
  test(
    'bundle-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: packing_lib,
      dependencies: load_support_dep,
    ),
    depends: [msprof_host, msprof_worker],
    suite: 'bundle',
    kwargs: test_options,
  )
endforeach
