# The job's layout and the matching of its operations, for every analyzer that joins ranks.
cluster_job_dep = declare_dependency(
  link_with: static_library(
    'msp-cluster-job',
    files('job/clocks.c', 'job/groups.c', 'job/layout.c', 'job/matching.c'),
    dependencies: sdk_dep,
    pic: true,
  ),
  include_directories: include_directories('.'),
  dependencies: sdk_dep,
)

subdir('tables')

cluster_sources = files('cluster.c')

cluster_plugin = shared_module(
  'cluster',
  cluster_sources + cluster_table_sources,
  dependencies: cluster_tables_dep,
  name_prefix: '',
  install: true,
  install_dir: plugin_install_dir,
)
