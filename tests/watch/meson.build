watch_fixtures_dep = declare_dependency(
  link_with: static_library('msp-watch-fixtures', 'fixtures.c', dependencies: [support_dep, gio_dep]),
  dependencies: [support_dep, gio_dep],
)

test(
  'watch',
  executable(
    'test-watch',
    files('main.c', 'test-arrivals.c', 'test-command.c', 'test-endurance.c', 'test-gloo.c'),
    c_args: '-DSOURCE_DIR="@0@"'.format(meson.current_source_dir()),
    dependencies: [watch_fixtures_dep, watch_dep],
  ),
  depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin, compare_plugin],
  suite: 'live',
  kwargs: test_options,
)
