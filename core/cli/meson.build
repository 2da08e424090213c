cli_lib = static_library(
  'msp-cli',
  files(
    'analyze.c',
    'cluster.c',
    'export.c',
    'inspect.c',
    'invocation.c',
    'options.c',
    'passphrase.c',
    'peer-flags.c',
    'pipeline.c',
    'progress.c',
    'query-output.c',
    'sql.c',
  ),
  c_args: version_args,
  dependencies: [report_dep, sql_dep],
)
cli_main = files('main.c')
