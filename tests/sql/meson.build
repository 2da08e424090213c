source_root_arg = '-DMSP_SOURCE_ROOT="@0@"'.format(meson.project_source_root())

test(
  'sql-plugins',
  executable(
    'test-plugins',
    'test-plugins.c',
    link_with: host_rig_lib,
    dependencies: [support_dep, host_dep],
  ),
  depends: [msprof_worker, host_fixtures],
  kwargs: test_options,
)

test(
  'sql-tables',
  executable('test-tables', 'test-tables.c', dependencies: sql_dep),
  kwargs: test_options,
)

manual_test = executable(
  'test-manual',
  ['codes.c', 'test-manual.c'],
  c_args: source_root_arg,
  dependencies: sql_dep,
)
test('sql-manual', manual_test, kwargs: test_options)
run_target('refresh-manual', command: [manual_test, '--refresh'])

foreach name : ['inspect', 'sql-command']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      c_args: source_root_arg,
      link_with: [cli_lib, host_rig_lib],
      dependencies: [support_dep, host_dep, readers_dep, sample_dep],
    ),
    depends: [msprof_host, msprof_worker, host_fixtures],
    kwargs: test_options,
  )
endforeach
