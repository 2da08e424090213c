live_monitor_deps = [report_dep, monitor_workbook_dep, math_dep]
live_monitor_lib = static_library(
  'msp-live-monitor',
  files(
    'clock.c',
    'cut.c',
    'events.c',
    'feed.c',
    'folder.c',
    'history.c',
    'job.c',
    'listener.c',
    'metrics.c',
    'pace.c',
    'pile.c',
    'profiles.c',
    'run-report.c',
    'run-tables.c',
    'save.c',
    'series.c',
    'sources.c',
    'tracker.c',
    'view.c',
    'windows.c',
  ),
  c_args: version_args,
  dependencies: live_monitor_deps,
)
live_monitor_dep = declare_dependency(link_with: live_monitor_lib, dependencies: live_monitor_deps)
