output_cells_dep = declare_dependency(
  link_with: static_library(
    'msp-output-cells',
    files('output-cells.c'),
    dependencies: [support_dep, sample_dep, sqlite_dep],
  ),
  dependencies: [support_dep, sample_dep, sqlite_dep, math_dep],
)

foreach name : ['command', 'tables', 'tables-reference']
  test(
    'cluster-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: output_cells_dep),
    depends: [msprof_host, msprof_worker, cluster_plugin],
    suite: 'cluster',
    kwargs: test_options,
  )
endforeach

cluster_verdict_test_lib = static_library(
  'msp-cluster-verdict-test',
  files('jobs.c', 'small-jobs.c', 'verdicts.c'),
  dependencies: [support_dep, sample_dep],
)

foreach name : ['accuracy', 'cpu-jobs', 'real-jobs', 'verdicts', 'waits']
  test(
    'cluster-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: cluster_verdict_test_lib,
      dependencies: [support_dep, sample_dep, math_dep],
    ),
    depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin],
    suite: 'cluster',
    kwargs: test_options,
  )
endforeach
