kernel_bench_plugin = shared_module(
  'kernel_bench',
  files('candidates.c', 'kernel-bench.c', 'records.c'),
  dependencies: plugin_dep,
  name_prefix: '',
  install: true,
  install_dir: plugin_install_dir,
)
