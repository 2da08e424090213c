benchmark_lib = static_library(
  'msp-benchmark',
  files('cases.c', 'inputs.c', 'measure.c', 'race.c', 'tree-memory.c'),
  include_directories: core_includes,
  dependencies: [glib_dep, libarchive_dep, sqlite_dep],
)
msprof_benchmark = executable(
  'msprof-benchmark',
  'main.c',
  c_args: '-DMSP_HOST_PATH="@0@"'.format(meson.project_build_root() / 'msprof-host'),
  include_directories: core_includes,
  link_with: benchmark_lib,
  dependencies: glib_dep,
)

test(
  'benchmark',
  executable(
    'test-benchmark',
    'test-benchmark.c',
    link_with: benchmark_lib,
    dependencies: support_dep,
  ),
  kwargs: test_options,
)
