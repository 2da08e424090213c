notes_plugin_dir = meson.current_build_dir()
saved_args = [
  '-DSAMPLE_DIR="@0@"'.format(meson.current_source_dir() / 'version-1'),
  '-DPLUGIN_DIR="@0@"'.format(notes_plugin_dir),
]
notes_plugin = shared_module('notes', 'notes.c', name_prefix: '', dependencies: sdk_dep)

foreach name, helpers : {'format': ['dissection.c'], 'import': []}
  test(
    'saved-' + name,
    executable(
      'test-' + name,
      ['test-@0@.c'.format(name)] + helpers,
      c_args: saved_args,
      dependencies: [support_dep, sample_dep, readers_dep],
    ),
    depends: [
      msprof_host,
      msprof_worker,
      advisor_plugin,
      cluster_plugin,
      compare_plugin,
      memory_plugin,
      module_statistic_plugin,
      notes_plugin,
    ],
    kwargs: test_options,
  )
endforeach
