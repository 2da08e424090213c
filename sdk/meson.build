sdk_includes = include_directories('include')
sdk_headers_dep = declare_dependency(include_directories: sdk_includes)
install_subdir('include/msprof', install_dir: get_option('includedir'))

subdir('lib')
subdir('monitor')
subdir('sample')
