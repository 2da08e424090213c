witness_plugin = shared_module(
  'witness',
  '1/witness.c',
  name_prefix: '',
  include_directories: '1/include',
)

test(
  'abi',
  find_program('python3'),
  args: [
    '-B',
    files('test_abi.py'),
    msprof_host.full_path(),
    sdk_lib.full_path(),
    witness_plugin.full_path(),
    cc.cmd_array(),
  ],
  depends: [msprof_host, msprof_worker, sdk_lib, witness_plugin],
  timeout: test_options['timeout'],
)
