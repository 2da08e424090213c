test(
  'browser',
  find_program('run'),
  args: meson.project_build_root(),
  depends: [
    msprof_host,
    msprof_worker,
    sample_program,
    advisor_plugin,
    cluster_plugin,
    compare_plugin,
    memory_plugin,
    module_statistic_plugin,
  ],
  suite: 'browser',
  kwargs: test_options,
)
