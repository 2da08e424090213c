sdk_lib = static_library(
  'msprof-sdk',
  files(
    'align.c',
    'chips.c',
    'emit.c',
    'index.c',
    'intervals.c',
    'kernel-classes.c',
    'memory.c',
    'query.c',
    'settings.c',
    'source.c',
    'stats.c',
    'text.c',
    'trees.c',
    'views.c',
  ),
  dependencies: [sdk_headers_dep, math_dep],
  pic: true,
  install: true,
)

# All that a plugin may depend on.
sdk_dep = declare_dependency(link_with: sdk_lib, dependencies: [sdk_headers_dep, math_dep])
