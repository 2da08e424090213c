test(
  'sql-plugins',
  executable(
    'test-plugins',
    'test-plugins.c',
    link_with: host_rig_lib,
    dependencies: [support_dep, host_dep],
  ),
  depends: [msprof_worker, host_fixtures],
  kwargs: test_options,
)
