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

dl_dep = cc.find_library('dl', required: false)
monitor_library = shared_library(
  'msprof-monitor',
  files(
    'error.c',
    'jsonl.c',
    'markers.c',
    'monitor.c',
    'mspti-record.c',
    'mspti.c',
    'options.c',
    'save.c',
    'store.c',
    'stream.c',
  ),
  # The first number is the soname's and never changes. The second counts additions.
  version: '1.0.0',
  gnu_symbol_visibility: 'hidden',
  # Its thread and MSPTI's callbacks may outlive a dlclose ().
  link_args: '-Wl,-z,nodelete',
  dependencies: [monitor_workbook_dep, dependency('threads'), dl_dep],
  install: true,
)
monitor_library_dep = declare_dependency(link_with: monitor_library, dependencies: sdk_headers_dep)

# By flags, not by target: its own dependencies are none of a user's business.
import('pkgconfig').generate(
  name: 'msprof-monitor',
  description: 'Records markers and device activity from inside a running job',
  libraries: ['-L${libdir}', '-lmsprof-monitor'],
)
