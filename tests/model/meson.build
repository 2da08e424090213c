test(
  'resolve',
  executable('test-resolve', 'test-resolve.c', dependencies: model_dep),
  suite: 'model',
  kwargs: test_options,
)
