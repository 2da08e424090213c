parse_test_lib = static_library(
  'msp-parse-test',
  files('harness.c'),
  dependencies: [parse_dep, support_dep],
)

# The library has this machine's SSE2 or NEON code. Objects that come before it when linking take
# the place of its own.
parse_portable_lib = static_library(
  'msp-parse-portable',
  parse_simd_sources,
  c_args: '-DMSP_SIMD_PORTABLE',
  dependencies: base_dep,
)
parse_code_paths = {
  'native': [],
  'portable': parse_portable_lib.extract_all_objects(recursive: false),
}

parse_tests = {
  'csv': ['native', 'portable'],
  'json': ['native', 'portable'],
  'json-property': ['native', 'portable'],
  'json-records': ['native'],
  'number': ['native'],
  'xlsx': ['native'],
}
foreach name, code_paths : parse_tests
  foreach code_path : code_paths
    test(
      'parse-@0@-@1@'.format(name, code_path),
      executable(
        'test-@0@-@1@'.format(name, code_path),
        'test-@0@.c'.format(name),
        objects: parse_code_paths[code_path],
        link_with: parse_test_lib,
        dependencies: [parse_dep, support_dep],
      ),
      kwargs: test_options,
    )
  endforeach
endforeach

# Needs no GLib, so that it can also be cross-compiled and run under an emulator.
foreach code_path, c_args : {'native': [], 'portable': '-DMSP_SIMD_PORTABLE'}
  test(
    'parse-simd-' + code_path,
    executable(
      'test-simd-' + code_path,
      'test-simd.c',
      c_args: c_args,
      include_directories: core_includes,
    ),
    kwargs: test_options,
  )
endforeach
