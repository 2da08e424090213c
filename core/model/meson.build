model_deps = [base_dep, sdk_dep]
model_lib = static_library(
  'msp-model',
  files(
    'block.c',
    'breakdown.c',
    'collectives.c',
    'comm-calls.c',
    'comm-names.c',
    'draft.c',
    'groups.c',
    'host-tree.c',
    'kernel-kinds.c',
    'launches.c',
    'ledger.c',
    'model.c',
    'resolve.c',
    'seal.c',
    'sort.c',
    'spans.c',
    'step-filter.c',
    'steps.c',
    'store.c',
    'tables.c',
    'waits.c',
  ),
  dependencies: model_deps,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_deps)
