load_support_lib = static_library(
  'msp-load-support',
  files('database-support.c', 'load-support.c'),
  dependencies: [readers_dep, support_dep],
)
load_support_dep = declare_dependency(
  link_with: load_support_lib,
  dependencies: [readers_dep, support_dep, sample_dep],
)

foreach name : [
  'ascend-db',
  'ascend-db-files',
  'ascend-db-real',
  'ascend-real',
  'ascend-text',
  'captures',
  'gpu-real',
  'kineto',
  'load',
  'msprof-folders',
  'msprof-real',
  'mindspore',
  'nsight',
  'one-run',
]
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: load_support_dep),
    suite: 'readers',
    kwargs: test_options,
  )
endforeach

test(
  'ascend-forms',
  executable('test-ascend-forms', 'test-ascend-forms.c', dependencies: [load_support_dep, xlsxwriter_dep]),
  suite: 'readers',
  kwargs: test_options,
)
test(
  'export',
  executable('test-export', 'test-export.c', dependencies: load_support_dep),
  depends: msprof_host,
  suite: 'readers',
  kwargs: test_options,
)
