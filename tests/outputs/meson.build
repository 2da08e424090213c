outputs_support = static_library(
  'outputs-support',
  ['support.c', '../sql/codes.c'],
  dependencies: [support_dep, sample_dep, dependency('libarchive')],
)

foreach name : ['hostile-names', 'languages', 'redact', 'ticket', 'trace']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: source_root_arg,
      link_with: outputs_support,
      dependencies: [support_dep, sample_dep, report_dep],
    ),
    depends: [
      msprof_host,
      msprof_worker,
      advisor_plugin,
      cluster_plugin,
      compare_plugin,
      memory_plugin,
      module_statistic_plugin,
    ],
    suite: 'outputs',
    kwargs: test_options,
  )
endforeach
