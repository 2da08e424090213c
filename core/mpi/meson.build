# All but the transport, so that it is built and tested where there is no MPI too.
mpi_logic_lib = static_library(
  'msp-mpi',
  files(
    'allotment.c',
    'exchange.c',
    'fetcher.c',
    'gathering.c',
    'joining.c',
    'leader.c',
    'member-plan.c',
    'member.c',
    'parts.c',
    'program.c',
    'records.c',
    'stop.c',
    'team.c',
    'units.c',
    'wire.c',
  ),
  c_args: version_args,
  dependencies: [report_dep, host_dep, readers_dep],
)
mpi_logic_dep = declare_dependency(
  link_with: [mpi_logic_lib, cli_lib],
  dependencies: [report_dep, host_dep, readers_dep],
)
mpi_main = files('main.c')
mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
