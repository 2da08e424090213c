capture_lib = static_library(
  'msp-capture',
  files('config-file.c', 'request.c', 'switches.c', 'wants.c'),
  dependencies: report_dep,
)
capture_dep = declare_dependency(link_with: capture_lib, dependencies: report_dep)
