install_subdir(
  meson.current_source_dir(),
  install_dir: config_install_dir,
  strip_directory: true,
  exclude_files: 'meson.build',
)
