# It stands in front of a sanitizer's library, so it must not need one.
fault_shim = shared_module(
  'shim',
  'shim.c',
  name_prefix: '',
  dependencies: meson.get_compiler('c').find_library('dl', required: false),
  override_options: ['b_sanitize=none'],
)
subdir('plugin')

test(
  'faults',
  executable(
    'test-faults',
    files(
      'bombs.c',
      'changing-input.c',
      'hostile-input.c',
      'site.c',
      'test-faults.c',
      'victim.c',
    ),
    c_args: [
      '-DMSP_IS_SANITIZED=@0@'.format(get_option('b_sanitize') == 'none' ? 0 : 1),
      '-DMSP_NOTES_PLUGIN_DIR="@0@"'.format(notes_plugin_dir),
      '-DMSP_SHIM_PATH="@0@"'.format(fault_shim.full_path()),
      '-DMSP_SPIN_PLUGIN_DIR="@0@"'.format(meson.current_build_dir() / 'plugin'),
    ],
    dependencies: [load_support_dep, dependency('zlib')],
  ),
  depends: [
    msprof_host,
    msprof_worker,
    fault_shim,
    spin_plugin,
    notes_plugin,
    advisor_plugin,
    cluster_plugin,
    compare_plugin,
    memory_plugin,
    recipe_plugins,
  ],
  suite: 'faults',
  kwargs: test_options,
)
