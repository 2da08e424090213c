roamer_plugin = shared_module('roamer', 'roamer.c', name_prefix: '', dependencies: sdk_headers_dep)
socket_launcher = executable('socket-launcher', 'socket-launcher.c', dependencies: mpi_logic_dep)

mpi_test = executable(
  'test-mpi',
  files('machines.c', 'test-mpi.c'),
  c_args: [
    '-DROAMER_DIR="@0@"'.format(meson.current_build_dir()),
    '-DSOCKET_LAUNCHER="@0@"'.format(socket_launcher.full_path()),
    '-DMPI_PROGRAM="@0@"'.format(mpi_dep.found() ? msprof_host_mpi.full_path() : ''),
  ],
  dependencies: [support_dep, sample_dep],
)
mpi_test_needs = [msprof_host, msprof_worker, roamer_plugin, socket_launcher]
mpi_test_needs += mpi_dep.found() ? [msprof_host_mpi] : []

test('mpi', mpi_test, args: ['-p', '/sockets'], depends: mpi_test_needs, suite: 'mpi', kwargs: test_options)
# A suite of its own, since it has nothing more to show to a sanitizer.
test('mpirun', mpi_test, args: ['-p', '/mpirun'], depends: mpi_test_needs, suite: 'mpirun', kwargs: test_options)

if mpi_dep.found()
  executable(
    'large-message',
    ['large-message.c', mpi_main],
    dependencies: [mpi_logic_dep, mpi_dep],
    build_by_default: false,
  )
endif
