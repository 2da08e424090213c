copier_plugin = shared_module(
  'copier',
  'copier.c',
  name_prefix: '',
  include_directories: include_directories('../../..'),
  dependencies: sdk_dep,
)

foreach name : ['pipeline', 'tables']
  test(
    'recipes-communication-' + name,
    executable('test-' + name, 'test-' + name + '.c', 'rig.c', dependencies: recipe_support_dep),
    depends: [msprof_host, msprof_worker, copier_plugin, recipe_plugins],
    suite: 'recipes',
    kwargs: test_options,
  )
endforeach
