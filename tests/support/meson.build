support_lib = static_library(
  'msp-test-support',
  files('run.c', 'support.c'),
  c_args: [
    '-DMSP_SOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DMSP_BUILD_ROOT="@0@"'.format(meson.project_build_root()),
  ],
  dependencies: base_dep,
)
support_dep = declare_dependency(link_with: support_lib, dependencies: base_dep)

# For every test (): TAP makes skips show in the summary.
test_options = {'protocol': 'tap', 'timeout': 180}
