probe_plugin = shared_module('probe', 'probe.c', name_prefix: '', dependencies: sdk_headers_dep)

test(
  'command-line',
  executable(
    'test-command-line',
    files('schema-check.c', 'test-command-line.c'),
    c_args: [
      '-DPROBE_DIR="@0@"'.format(meson.current_build_dir()),
      '-DINSTALLED_BIN="@0@"'.format(get_option('prefix') / get_option('bindir')),
      '-DINSTALLED_DATA="@0@"'.format(get_option('prefix') / data_install_dir),
    ],
    dependencies: support_dep,
  ),
  depends: [msprof_host, msprof_worker, probe_plugin],
  suite: 'cli',
  kwargs: test_options,
)

test(
  'plugin-check',
  executable(
    'test-plugin-check',
    'test-plugin-check.c',
    c_args: '-DPROBE_DIR="@0@"'.format(meson.current_build_dir()),
    dependencies: [support_dep, gio_dep],
  ),
  depends: [msprof_host, msprof_worker, probe_plugin],
  suite: 'cli',
  kwargs: test_options,
)
