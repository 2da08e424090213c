test(
  'capture',
  executable('test-capture', 'test-capture.c', dependencies: [watch_fixtures_dep, readers_dep]),
  depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin, compare_plugin, memory_plugin],
  suite: 'live',
  kwargs: test_options,
)
