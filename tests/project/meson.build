test(
  'project-includes',
  executable(
    'test-includes',
    'test-includes.c',
    c_args: '-DMSP_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: support_dep,
  ),
  kwargs: test_options,
)
