watch_lib = static_library(
  'msp-watch',
  files(
    'arrivals.c',
    'child.c',
    'entry.c',
    'grouping.c',
    'index.c',
    'page.c',
    'phrases.c',
    'piece.c',
    'probe.c',
    'state.c',
    'ties.c',
    'trend.c',
  ),
  dependencies: [live_dep, math_dep],
)
watch_dep = declare_dependency(link_with: watch_lib, dependencies: [live_dep, math_dep])
