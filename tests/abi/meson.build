test(
  'abi',
  find_program('python3'),
  args: ['-B', files('test_abi.py'), msprof_host.full_path(), sdk_lib.full_path(), cc.cmd_array()],
  depends: [msprof_host, msprof_worker, sdk_lib],
  timeout: test_options['timeout'],
)
