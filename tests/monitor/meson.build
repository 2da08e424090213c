# The benchmark uses it too.
fake_job_source = files('fake-job.c')

test(
  'monitor',
  executable(
    'test-monitor',
    files('command.c', 'findings.c', 'piles.c', 'rig.c', 'sources.c'),
    files('test-monitor.c', 'windows.c'),
    fake_job_source,
    dependencies: [support_dep, live_monitor_dep, monitor_library_dep],
  ),
  depends: [msprof_host, msprof_worker],
  kwargs: test_options,
)
