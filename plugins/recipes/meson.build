# msprof-analyze's recipes: a module for each subject, on one static library.
recipes_dep = declare_dependency(
  link_with: static_library(
    'msp-recipes',
    files('common/notebook.c', 'common/pools.c', 'common/recipe.c', 'common/spread.c'),
    dependencies: cluster_tables_dep,
    pic: true,
  ),
  include_directories: include_directories('.'),
  dependencies: cluster_tables_dep,
)

# The sources of each module, which are in the folder of its name.
recipe_modules = {
  'time': ['module', 'free-gaps', 'masking', 'step-measures', 'summary'],
  'compute': ['module', 'expert-load', 'frequency', 'op-sum'],
  'host': [
    'module',
    'api-sum',
    'calls',
    'export-summary',
    'kernel-sheet',
    'marked-spans',
    'marker-sum',
  ],
  'communication': [
    'bottleneck',
    'comm-ops',
    'dualpipe',
    'hccl-sum',
    'job',
    'lag',
    'message',
    'module',
    'passes',
    'pipeline',
    'rank-database',
    'slow-link',
    'slow-rank',
    'sums',
  ],
}

recipe_plugins = []
foreach subject, names : recipe_modules
  sources = []
  foreach name : names
    sources += files(subject / name + '.c')
  endforeach
  recipe_plugins += shared_module(
    'recipes-' + subject,
    sources,
    dependencies: recipes_dep,
    name_prefix: '',
    install: true,
    install_dir: plugin_install_dir,
  )
endforeach
