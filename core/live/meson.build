live_lib = static_library('msp-live', files('replace.c', 'stop.c'), dependencies: report_dep)
live_dep = declare_dependency(link_with: live_lib, dependencies: report_dep)

subdir('capture')
subdir('monitor')
subdir('watch')
