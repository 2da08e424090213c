fuzz_deps = [support_dep, report_dep, sql_dep, live_monitor_dep, libarchive_dep]
fuzz_lib = static_library(
  'msp-fuzz',
  files(
    'folder.c',
    'messages.c',
    'monitor.c',
    'readers.c',
    'rule-pack.c',
    'scanners.c',
    'targets.c',
  ),
  c_args: '-DCONFIG_DIR="@0@"'.format(meson.project_source_root() / 'config'),
  link_with: [cli_lib, parse_test_lib],
  dependencies: fuzz_deps,
)

test(
  'fuzz-replay',
  executable(
    'test-replay',
    'test-replay.c',
    c_args: '-DINPUTS_DIR="@0@"'.format(meson.current_source_dir() / 'inputs'),
    link_with: fuzz_lib,
    dependencies: fuzz_deps,
  ),
  kwargs: test_options,
)

# `run` builds these.
executable('fuzz-unpack', 'unpack.c', link_with: fuzz_lib, dependencies: fuzz_deps, build_by_default: false)
executable(
  'msprof-fuzz',
  'libfuzzer.c',
  link_with: fuzz_lib,
  link_args: '-fsanitize=fuzzer',
  dependencies: fuzz_deps,
  build_by_default: false,
)
