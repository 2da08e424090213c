compare_test_deps = [support_dep, math_dep, sample_dep, parse_dep, sqlite_dep]
compare_test_lib = static_library(
  'compare-test-support',
  'results.c', 'sheet.c',
  dependencies: compare_test_deps,
)

compare_tests = {
  'test-base': ['test-base.c'],
  'test-classes': ['test-classes.c'],
  'test-command': ['test-command.c'],
  'test-reference': ['test-reference.c'],
  'test-sheets': ['test-sheets.c', 'corrections.c'],
  'test-timeline': ['test-timeline.c'],
  'test-verdict': ['test-verdict.c'],
  'compare-trial': ['trial.c'],
}
foreach program, sources : compare_tests
  test(
    program.replace('test-', 'compare-'),
    executable(program, sources, link_with: compare_test_lib, dependencies: compare_test_deps),
    depends: [msprof_host, msprof_worker, compare_plugin],
    suite: 'compare',
    kwargs: test_options,
  )
endforeach
