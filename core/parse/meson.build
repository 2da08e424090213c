# The tests compile these again for each instruction set that the machine can run.
parse_simd_sources = files(
  'csv-row.c',
  'json-line.c',
  'json-repair.c',
  'json-text.c',
  'json-value.c',
  'json-walk.c',
)
parse_lib = static_library(
  'msp-parse',
  parse_simd_sources,
  files(
    'code-page.c',
    'csv-layout.c',
    'csv-number.c',
    'csv.c',
    'json-records.c',
    'json.c',
    'local-number.c',
    'number.c',
    'window.c',
    'xlsx-part.c',
    'xlsx-sheet.c',
    'xlsx.c',
  ),
  dependencies: [base_dep, libarchive_dep],
)
parse_dep = declare_dependency(link_with: parse_lib, dependencies: [base_dep, libarchive_dep])
