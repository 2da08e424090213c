test(
  'kernel-bench',
  executable('test-kernel-bench', 'test-kernel-bench.c', dependencies: support_dep),
  depends: [msprof_host, msprof_worker, kernel_bench_plugin],
  suite: 'kernel_bench',
  kwargs: test_options,
)
