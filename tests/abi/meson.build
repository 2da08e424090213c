python = find_program('python3')

witness_plugin = shared_module(
  'witness',
  '1/witness.c',
  name_prefix: '',
  include_directories: '1/include',
)

test(
  'abi',
  python,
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

surface_args = ['-B', files('surface.py'), msprof_host.full_path()]
surface_sources = [
  msprof_host,
  msprof_worker,
  advisor_plugin,
  cluster_plugin,
  compare_plugin,
  kernel_bench_plugin,
  memory_plugin,
  module_statistic_plugin,
  recipe_plugins,
]
test(
  'surface',
  python,
  args: surface_args,
  depends: surface_sources,
  timeout: test_options['timeout'],
)
run_target('freeze-surface', command: [python, surface_args, '--freeze'], depends: surface_sources)
