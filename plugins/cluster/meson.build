# The job's layout and the matching of its operations, for every analyzer that joins ranks.
cluster_job_dep = declare_dependency(
  link_with: static_library(
    'msp-cluster-job',
    files('job/clocks.c', 'job/groups.c', 'job/layout.c', 'job/matching.c'),
    dependencies: plugin_dep,
    pic: true,
  ),
  include_directories: include_directories('.'),
  dependencies: plugin_dep,
)

subdir('tables')

cluster_sources = files(
  'charts.c',
  'cluster.c',
  'measure/events.c',
  'measure/measure.c',
  'measure/partials.c',
  'measure/steps.c',
  'verdict/attendance.c',
  'verdict/charges.c',
  'verdict/excess.c',
  'verdict/inquiry.c',
  'verdict/kernel-diff.c',
  'verdict/late-ranks.c',
  'verdict/links.c',
  'verdict/peer-waits.c',
  'verdict/replay.c',
  'verdict/stages.c',
  'verdict/suspects.c',
  'verdict/trial.c',
  'verdict/verdict.c',
  'verdict/waits.c',
)

cluster_plugin = shared_module(
  'cluster',
  cluster_sources + cluster_table_sources,
  dependencies: cluster_tables_dep,
  name_prefix: '',
  install: true,
  install_dir: plugin_install_dir,
)
