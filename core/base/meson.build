# Where things are installed, relative to the prefix. locations.c finds them there at run time.
plugin_install_dir = get_option('libdir') / 'msprof-host' / 'plugins'
worker_install_dir = get_option('libexecdir') / 'msprof-host'
worker_name = 'msprof-worker'
data_install_dir = get_option('datadir') / 'msprof-host'
config_install_dir = data_install_dir / 'config'

location_args = []
foreach name, dir : {
  'PREFIX': get_option('prefix'),
  'BINDIR': get_option('bindir'),
  'PLUGIN_DIR': plugin_install_dir,
  'WORKER_DIR': worker_install_dir,
  'WORKER_NAME': worker_name,
  'CONFIG_DIR': config_install_dir,
  'SITE_CONFIG_DIR': get_option('sysconfdir') / 'msprof-host',
}
  location_args += '-DMSP_@0@="@1@"'.format(name, dir)
endforeach

configure_file(
  input: 'build-tree-config.in',
  output: 'build-tree-config',
  configuration: {'CONFIG_DIR': meson.project_source_root() / 'config'},
)

base_deps = [sdk_headers_dep, glib_dep, gio_dep, json_glib_dep, math_dep]
base_lib = static_library(
  'msp-base',
  files(
    'catalogue-load.c',
    'catalogue.c',
    'config.c',
    'diagnostics.c',
    'error-text.c',
    'error.c',
    'huge-pages.c',
    'id-set.c',
    'locations.c',
    'machine.c',
    'paths.c',
    'string-pool.c',
    'temp-error.c',
    'temp-file.c',
    'threads.c',
    'write-at.c',
  ),
  c_args: location_args,
  include_directories: core_includes,
  dependencies: base_deps,
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: core_includes,
  dependencies: base_deps,
)
