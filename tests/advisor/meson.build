advisor_test_lib = static_library(
  'msp-advisor-test',
  files('expect.c', 'figures.c', 'kernel-scene.c', 'scene.c'),
  dependencies: [support_dep, math_dep],
)

foreach name : [
  'advisor-command',
  'device-reference',
  'device-rules',
  'fusion-rules',
  'host-rules',
  'idle-time',
  'job-rules',
  'kernel-rules',
  'kineto-rules',
  'planted-faults',
  'real-profiles',
  'rule-packs',
  'traffic-rules',
]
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
