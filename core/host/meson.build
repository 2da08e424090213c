# What both ends of a worker's socket use.
wire_lib = static_library(
  'msp-wire',
  files('memory-use.c', 'protocol.c', 'result-table.c', 'spill.c', 'table-builder.c'),
  dependencies: base_dep,
)

# It starts for every analyzer, so it must call nothing that brings in GIO or json-glib.
worker_lib = static_library(
  'msp-worker',
  files(
    'worker/containment.c',
    'worker/emitting.c',
    'worker/files.c',
    'worker/link.c',
    'worker/plugin-file.c',
    'worker/querying.c',
    'worker/reading.c',
    'worker/services.c',
    'worker/session.c',
    'worker/unwinding.c',
  ),
  link_with: wire_lib,
  dependencies: [base_dep, sql_dep, gmodule_dep, cc.find_library('dl', required: false)],
)

msprof_worker = executable(
  worker_name,
  'worker/main.c',
  link_with: worker_lib,
  dependencies: [base_dep, sql_dep],
  install: true,
  install_dir: worker_install_dir,
)

host_lib = static_library(
  'msp-host',
  files(
    'analyzer-info.c',
    'backtrace.c',
    'budget.c',
    'call-results.c',
    'channel.c',
    'charts.c',
    'config-paths.c',
    'findings-table.c',
    'in-process.c',
    'job.c',
    'merge.c',
    'options.c',
    'plugin-data.c',
    'pool.c',
    'process.c',
    'registry.c',
    'results.c',
    'scheduler.c',
    'search-path.c',
    'selection.c',
    'settings.c',
    'skip-notes.c',
  ),
  link_with: [wire_lib, worker_lib],
  dependencies: [base_dep, model_dep, math_dep],
)
host_dep = declare_dependency(link_with: host_lib, dependencies: [base_dep, model_dep])
