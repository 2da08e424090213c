sdk_includes = include_directories('include')
sdk_headers_dep = declare_dependency(include_directories: sdk_includes)
install_subdir('include/msprof', install_dir: get_option('includedir'))

subdir('lib')
subdir('monitor')
subdir('sample')

install_subdir('examples', install_dir: get_option('datadir') / 'msprof-host')

# What `msprof-host plugin new` writes.
template_lib = static_library(
  'msp-template',
  import('gnome').compile_resources(
    'template-resources',
    'template/resources.xml',
    source_dir: 'template',
    c_name: 'msp_template',
  ),
  c_args: '-w',
  dependencies: gio_dep,
)
