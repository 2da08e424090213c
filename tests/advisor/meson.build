advisor_test_lib = static_library(
  'msp-advisor-test',
  files('expect.c', 'scene.c'),
  dependencies: [support_dep, math_dep],
)

foreach name : ['device-rules', 'host-rules', 'idle-time', 'rule-packs', 'advisor-command', 'planted-faults', 'real-profiles']
  test(
    'advisor-' + name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: advisor_test_lib,
      dependencies: [support_dep, sample_dep, parse_dep],
    ),
    depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin, compare_plugin],
    suite: 'advisor',
    kwargs: test_options,
  )
endforeach
