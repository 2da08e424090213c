# A plugin is a shared_module in a folder of its name, so that it is built as
# plugins/<name>/<name>.so, where the host of a build tree finds it:
#
#   shared_module('<name>', sources, name_prefix: '', install: true, install_dir: plugin_install_dir)

subdir('advisor')
subdir('compare')
subdir('cluster')
subdir('recipes')
subdir('memory')
subdir('kernel_bench')
subdir('module_statistic')
