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

surface_args = ['-B', files('surface.py'), msprof_host.full_path(), sample_program.full_path()]
surface_sources = [
  msprof_host,
  msprof_worker,
  sample_program,
  advisor_plugin,
  cluster_plugin,
  compare_plugin,
  kernel_bench_plugin,
  memory_plugin,
  module_statistic_plugin,
  recipe_plugins,
]
# Names are the same under a sanitizer, where gathering those of the reports is slow.
foreach name : get_option('b_sanitize') == 'none' ? ['surface', 'reported'] : ['surface']
  test(
    name,
    python,
    args: [surface_args, name],
    depends: surface_sources,
    timeout: test_options['timeout'],
  )
endforeach
run_target('freeze-surface', command: [python, surface_args, '--freeze'], depends: surface_sources)

test(
  'stored',
  python,
  args: ['-B', files('test_stored.py'), msprof_host.full_path()],
  depends: [msprof_host, msprof_worker, advisor_plugin, cluster_plugin, compare_plugin],
  timeout: test_options['timeout'],
)
