monitor_library_includes = include_directories('../..')

# Also linked into msprof-host, whose `monitor --save` writes the same workbook.
monitor_workbook_deps = [sdk_headers_dep, dependency('xlsxwriter', include_type: 'system')]
monitor_workbook_lib = static_library(
  'msp-monitor-workbook',
  files('kinds.c', 'staged-file.c', 'utf8.c', 'workbook.c'),
  include_directories: monitor_library_includes,
  dependencies: monitor_workbook_deps,
  pic: true,
)
monitor_workbook_dep = declare_dependency(
  link_with: monitor_workbook_lib,
  include_directories: monitor_library_includes,
  dependencies: monitor_workbook_deps,
)
