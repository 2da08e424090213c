base_deps = [sdk_headers_dep, glib_dep, gio_dep, json_glib_dep, math_dep]
base_lib = static_library(
  'msp-base',
  files(
    'diagnostics.c',
    'error.c',
    'id-set.c',
    'string-pool.c',
  ),
  include_directories: core_includes,
  dependencies: base_deps,
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: core_includes,
  dependencies: base_deps,
)
