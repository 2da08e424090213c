subdir('fixtures')

host_rig_lib = static_library(
  'host-rig',
  'rig.c',
  c_args: '-DMSP_FIXTURE_DIR="@0@"'.format(meson.current_build_dir() / 'fixtures'),
  dependencies: [support_dep, host_dep],
)

foreach name : ['dependencies', 'discovery', 'faults', 'messages', 'running', 'settings']
  test(
    'host-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: host_rig_lib,
      dependencies: [support_dep, host_dep],
    ),
    depends: [msprof_worker, host_fixtures],
    kwargs: test_options,
  )
endforeach

foreach name : ['command', 'vendor']
  test(
    'host-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: host_rig_lib,
      dependencies: [support_dep, host_dep, sample_dep],
    ),
    depends: [msprof_host, msprof_worker, host_fixtures, advisor_plugin],
    kwargs: test_options,
  )
endforeach
