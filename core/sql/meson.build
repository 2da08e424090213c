sql_deps = [model_dep, sqlite_dep]
sql_lib = static_library(
  'msp-sql',
  files(
    'columns.c',
    'filter.c',
    'functions.c',
    'manual.c',
    'query.c',
    'sql.c',
    'table.c',
    'value-index.c',
  ),
  dependencies: sql_deps,
)
sql_dep = declare_dependency(link_with: sql_lib, dependencies: sql_deps)
