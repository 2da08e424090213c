foreach name : ['catalogue', 'config', 'diagnostics', 'huge-pages', 'id-set', 'machine', 'messages', 'string-pool']
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support_dep),
    suite: 'base',
    kwargs: test_options,
  )
endforeach
