subdir('idle')

benchmark_lib = static_library(
  'msp-benchmark',
  files('cases.c', 'inputs.c', 'measure.c', 'race.c', 'stream.c', 'tree-memory.c'),
  fake_job_source,
  c_args: '-DMSP_IDLE_PLUGIN_DIR="@0@"'.format(idle_plugin_dir),
  include_directories: core_includes,
  dependencies: [glib_dep, libarchive_dep, sqlite_dep],
)
msprof_benchmark = executable(
  'msprof-benchmark',
  'main.c',
  c_args: '-DMSP_HOST_PATH="@0@"'.format(msprof_host.full_path()),
  include_directories: core_includes,
  link_with: benchmark_lib,
  link_depends: idle_plugin,
  dependencies: glib_dep,
)

test(
  'benchmark',
  executable(
    'test-benchmark',
    'test-benchmark.c',
    c_args: [
      '-DMSP_BENCHMARK_PATH="@0@"'.format(msprof_benchmark.full_path()),
      '-DMSP_SAMPLE_PATH="@0@"'.format(sample_program.full_path()),
    ],
    link_with: benchmark_lib,
    dependencies: support_dep,
  ),
  depends: [msprof_benchmark, msprof_host, sample_program],
  kwargs: test_options,
)
