project(
  'PLUGIN_NAME', 'c',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

sdk = dependency('msprof-sdk')

plugin = shared_module(
  'PLUGIN_NAME',
  'PLUGIN_NAME.c',
  name_prefix: '',
  dependencies: sdk,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,defs',
  install: true,
  install_dir: get_option('datadir') / 'msprof-host' / 'plugins',
)

test('conformance', find_program('msprof-host'), args: ['plugin', 'check', plugin])
test('sample', find_program('sh'), args: [files('test.sh'), plugin])
