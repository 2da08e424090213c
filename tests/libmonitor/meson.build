fake_mspti_options = {'include_directories': core_includes, 'dependencies': dependency('threads')}
fake_mspti = shared_library('mspti', 'fake-mspti.c', kwargs: fake_mspti_options)
old_fake_mspti = shared_library(
  'mspti-old',
  'fake-mspti.c',
  c_args: '-DOLD_CANN',
  kwargs: fake_mspti_options,
)

test(
  'libmonitor',
  executable(
    'test-libmonitor',
    files('helpers.c', 'test-device.c', 'test-host.c', 'test-save.c', 'test-stream.c'),
    c_args: [
      '-DFAKE_MSPTI="@0@"'.format(fake_mspti.full_path()),
      '-DOLD_FAKE_MSPTI="@0@"'.format(old_fake_mspti.full_path()),
    ],
    dependencies: [monitor_library_dep, monitor_workbook_dep, support_dep, dl_dep],
  ),
  depends: [fake_mspti, old_fake_mspti, msprof_host],
  kwargs: test_options,
)
