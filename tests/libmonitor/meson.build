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

test('libmonitor-abi', find_program('check-abi'), args: monitor_library, kwargs: test_options)

# check-users builds this itself; the target only tells clang-tidy how.
executable('header', 'header.c', dependencies: monitor_library_dep, build_by_default: false)

# A sanitized library cannot be loaded by a program that is not.
if get_option('b_sanitize') == 'none'
  test(
    'libmonitor-users',
    find_program('check-users'),
    args: [monitor_library, msprof_host],
    kwargs: test_options,
  )
endif
