# A plugin is a shared_module in a folder of its name, so that it is built as
# plugins/<name>/<name>.so, where the host of a build tree finds it:
#
#   shared_module('<name>', sources, dependencies: plugin_dep, name_prefix: '',
#                 install: true, install_dir: plugin_install_dir)

# The SDK, and the release as each analyzer's version.
plugin_dep = declare_dependency(
  compile_args: '-DPLUGIN_VERSION="@0@"'.format(meson.project_version()),
  dependencies: sdk_dep,
)

subdir('advisor')
subdir('compare')
subdir('cluster')
subdir('recipes')
subdir('memory')
subdir('kernel_bench')
subdir('module_statistic')
