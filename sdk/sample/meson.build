# The generator shares no code with the analysis that it is used to test.
sample_includes = include_directories('../..')
sample_deps = [glib_dep, libarchive_dep, sqlite_dep, math_dep]
sample_lib = static_library(
  'msp-sample',
  files(
    'sample.c',
    'simulate/collective.c',
    'simulate/faults.c',
    'simulate/host.c',
    'simulate/job.c',
    'simulate/operators.c',
    'simulate/overlap.c',
    'simulate/program.c',
    'simulate/rank.c',
    'simulate/recording.c',
    'simulate/run.c',
    'write/analysis-db.c',
    'write/ascend.c',
    'write/communication.c',
    'write/database.c',
    'write/kineto.c',
    'write/markers.c',
    'write/metadata.c',
    'write/output.c',
    'write/profiler-db.c',
    'write/profiler-db-device.c',
    'write/profiler-db-host.c',
    'write/python-call.c',
    'write/tables.c',
    'write/text.c',
    'write/trace-view.c',
    'write/transfers.c',
    'write/truth.c',
    'write/write.c',
  ),
  include_directories: sample_includes,
  dependencies: sample_deps,
)
sample_dep = declare_dependency(
  link_with: sample_lib,
  include_directories: sample_includes,
  dependencies: sample_deps,
)

sample_program = executable('msprof-sample', 'main.c', dependencies: sample_dep, install: true)
