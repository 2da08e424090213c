project(
  'msprof-host', 'c',
  version: '0.1.0',
  meson_version: '>= 0.59',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68',
  cc.get_supported_arguments(
    '-fvisibility=hidden',
    '-Wshadow',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wstrict-prototypes',
    '-Wvla',
    # Designated initialisers that leave the rest zero are how the ABI's structs are filled.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

math_dep = cc.find_library('m', required: false)
glib_dep = dependency('glib-2.0', version: '>= 2.68', include_type: 'system')
gio_dep = dependency('gio-unix-2.0', include_type: 'system')
gmodule_dep = dependency('gmodule-no-export-2.0', include_type: 'system')
json_glib_dep = dependency('json-glib-1.0', include_type: 'system')
libarchive_dep = dependency('libarchive', version: '>= 3.4', include_type: 'system')
sqlite_dep = dependency('sqlite3', include_type: 'system')

subdir('sdk')
subdir('core')

# Declared here so that it is built at the top of the build folder.
msprof_host = executable(
  'msprof-host',
  cli_main,
  link_with: cli_lib,
  dependencies: [report_dep, host_dep, readers_dep],
  install: true,
)

if mpi_dep.found()
  msprof_host_mpi = executable('msprof-host-mpi', mpi_main, dependencies: [mpi_logic_dep, mpi_dep], install: true)
endif

meson.add_install_script('packaging/link-peer-name.sh', get_option('prefix') / get_option('bindir'))

subdir('plugins')
subdir('config')
subdir('packaging')

doc_install_dir = get_option('datadir') / 'doc' / 'msprof-host'
install_data('README.md', 'README.zh.md', install_dir: doc_install_dir)
install_subdir('docs', install_dir: doc_install_dir)

if get_option('tests')
  subdir('tests')
endif
