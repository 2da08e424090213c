# The packages themselves are tried by check.sh, which needs root and is not part of the suite.
test(
  'packaging',
  executable(
    'test-packaging',
    'test-packaging.c',
    c_args: [
      '-DPROBE_DIR="@0@"'.format(meson.project_build_root() / 'tests' / 'cli'),
      '-DMAN_PAGE="@0@"'.format(meson.project_build_root() / 'packaging' / 'msprof-host.1'),
    ],
    dependencies: support_dep,
  ),
  depends: [msprof_host, msprof_worker, probe_plugin, man_pages],
  suite: 'cli',
  kwargs: test_options,
)
