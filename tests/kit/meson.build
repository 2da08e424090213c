# The tests copy these elsewhere, where the library is not found.
kit_library = shared_library(
  'acme',
  'library-user.c',
  c_args: '-DAS_LIBRARY',
  dependencies: sdk_headers_dep,
  override_options: ['b_sanitize=none'],
)
kit_fixtures = [
  shared_module('faulty', 'faulty.c', kwargs: fixture_options),
  shared_module('library-user', 'library-user.c', link_with: kit_library, kwargs: fixture_options),
  shared_module('template', '../../sdk/template/PLUGIN_NAME.c', kwargs: fixture_options),
]

test(
  'kit',
  executable(
    'test-kit',
    'test-kit.c',
    c_args: '-DMSP_TESTS_DIR="@0@"'.format(meson.project_build_root() / 'tests'),
    dependencies: support_dep,
  ),
  depends: [msprof_host, msprof_worker, kit_fixtures, host_fixtures, memory_plugin, kernel_bench_plugin],
  kwargs: test_options,
)
