# The tables of msprof-analyze's files, for every analyzer that writes them.
cluster_tables_dep = declare_dependency(
  link_with: static_library(
    'msp-cluster-tables',
    files(
      'database-tables.c',
      'holdings.c',
      'json-writer.c',
      'matrix.c',
      'picks.c',
      'rank-set.c',
      'records.c',
      'step-rows.c',
      'text-files.c',
      'usage.c',
    ),
    dependencies: cluster_job_dep,
    pic: true,
  ),
  dependencies: cluster_job_dep,
)

cluster_table_sources = files('files.c', 'report-layout.c', 'report-traffic.c')
