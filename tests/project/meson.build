test(
  'project-includes',
  executable(
    'test-includes',
    'test-includes.c',
    c_args: [
      '-DMSP_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DMSP_BUILD_ROOT="@0@"'.format(meson.project_build_root()),
      '-DMSP_NINJA="@0@"'.format(find_program('ninja', 'ninja-build').full_path()),
    ],
    dependencies: support_dep,
  ),
  kwargs: test_options,
)

test(
  'project-links',
  executable(
    'test-links',
    'test-links.c',
    c_args: '-DMSP_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: support_dep,
  ),
  kwargs: test_options,
)
