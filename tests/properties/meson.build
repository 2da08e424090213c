test(
  'properties',
  executable(
    'test-properties',
    files('shuffle.c', 'test-properties.c'),
    dependencies: load_support_dep,
  ),
  depends: [
    msprof_host,
    msprof_worker,
    advisor_plugin,
    cluster_plugin,
    compare_plugin,
    memory_plugin,
    module_statistic_plugin,
  ],
  suite: 'properties',
  kwargs: test_options,
)
