sdk_lib = static_library(
  'msprof-sdk',
  files(
    'align.c',
    'chips.c',
    'emit.c',
    'index.c',
    'intervals.c',
    'kernel-classes.c',
    'memory.c',
    'query.c',
    'settings.c',
    'source.c',
    'stats.c',
    'text.c',
    'trees.c',
    'views.c',
  ),
  dependencies: [sdk_headers_dep, math_dep],
  pic: true,
  install: true,
)

# All that a plugin may depend on.
sdk_dep = declare_dependency(link_with: sdk_lib, dependencies: [sdk_headers_dep, math_dep])

# The package files find the prefix from where they lie, so an installed tree can be moved.
sdk_package = configuration_data({'VERSION': meson.project_version()})
up = []
foreach part : get_option('libdir').split('/')
  up += '..'
endforeach
foreach option : ['bindir', 'datadir', 'includedir']
  name = option.to_upper()
  dir = get_option(option)
  is_movable = not get_option('libdir').startswith('/') and not dir.startswith('/')
  absolute = get_option('prefix') / dir
  sdk_package.set('PC_' + name, is_movable ? '${libdir}' / '/'.join(up) / dir : absolute)
  sdk_package.set('CMAKE_' + name, is_movable ? '${_msprof_libdir}' / '/'.join(up) / dir : absolute)
endforeach

foreach name, dir : {
  'msprof-sdk.pc': 'pkgconfig',
  'msprof-sdk-config.cmake': 'cmake/msprof-sdk',
  'msprof-sdk-config-version.cmake': 'cmake/msprof-sdk',
}
  configure_file(
    input: 'package' / name + '.in',
    output: name,
    configuration: sdk_package,
    install_dir: get_option('libdir') / dir,
  )
endforeach
