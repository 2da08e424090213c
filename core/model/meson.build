model_deps = [base_dep, sdk_dep]
model_lib = static_library(
  'msp-model',
  files(
    'block.c',
    'draft.c',
    'model.c',
    'seal.c',
    'store.c',
    'tables.c',
  ),
  dependencies: model_deps,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_deps)
