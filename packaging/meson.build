man_install_dir = get_option('mandir') / 'man1'
man_pages = []

# The pages are made of what the programs answer to --help, so a cross build has none.
if meson.can_run_host_binaries()
  foreach name, program : {'msprof-host': msprof_host, 'msprof-sample': sample_program}
    man_pages += custom_target(
      name + '.1',
      input: ['man' / name + '.1.in', 'man/help-to-roff.awk'],
      output: name + '.1',
      depfile: name + '.1.d',
      command: [find_program('man/make-page.sh'), program, '@INPUT0@', meson.project_version(), '@OUTPUT@', '@DEPFILE@'],
      install: true,
      install_dir: man_install_dir,
    )
  endforeach
endif

if mpi_dep.found()
  configure_file(
    input: 'man/msprof-host-mpi.1.in',
    output: '@BASENAME@',
    configuration: {'VERSION': meson.project_version()},
    install_dir: man_install_dir,
  )
endif
