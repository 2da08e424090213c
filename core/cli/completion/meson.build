install_data(
  'msprof-host.bash',
  rename: 'msprof-host',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
install_data(
  'msprof-host.zsh',
  rename: '_msprof-host',
  install_dir: get_option('datadir') / 'zsh' / 'site-functions',
)

# What `msprof-host auto-completion` prints.
completion_scripts_lib = static_library(
  'msp-completion-scripts',
  import('gnome').compile_resources('completion-scripts', 'resources.xml', c_name: 'msp_completion'),
  c_args: '-w',
  dependencies: gio_dep,
)
