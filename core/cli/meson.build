cli_lib = static_library(
  'msp-cli',
  files(
    'analyze.c',
    'invocation.c',
    'options.c',
    'pipeline.c',
    'progress.c',
  ),
  c_args: version_args,
  dependencies: report_dep,
)
cli_main = files('main.c')
