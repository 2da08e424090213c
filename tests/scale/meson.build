test(
  'growth',
  executable('test-growth', 'test-growth.c', dependencies: [support_dep, sample_dep]),
  depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin],
  suite: 'scale',
  kwargs: test_options,
)
