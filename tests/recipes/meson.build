recipe_support_dep = declare_dependency(
  link_with: static_library('msp-recipe-support', files('support.c'), dependencies: output_cells_dep),
  dependencies: output_cells_dep,
)

foreach name : ['command', 'compute', 'host', 'reference', 'time']
  test(
    'recipes-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: recipe_support_dep),
    depends: [msprof_host, msprof_worker, cluster_plugin, recipe_plugins],
    suite: 'recipes',
    kwargs: test_options,
  )
endforeach

subdir('communication')
