xlsxwriter_dep = dependency('xlsxwriter', include_type: 'system')

page_resources = import('gnome').compile_resources(
  'page-resources',
  'page/resources.xml',
  source_dir: 'page',
  c_name: 'msp_page',
)
# Apart from the rest, because the generated code is not held to our warnings.
page_lib = static_library('msp-page', page_resources, c_args: '-w', dependencies: gio_dep)

version_args = '-DMSP_VERSION="@0@"'.format(meson.project_version())
report_deps = [
  bundle_dep,
  dependency('libarchive'),
  host_dep,
  model_dep,
  readers_dep,
  sqlite_dep,
  xlsxwriter_dep,
]
report_lib = static_library(
  'msp-report',
  files(
    'commit.c',
    'copies.c',
    'csv.c',
    'digest.c',
    'fold.c',
    'formats.c',
    'grid.c',
    'html.c',
    'json.c',
    'kernel-tables.c',
    'markdown.c',
    'needs.c',
    'output-folder.c',
    'output.c',
    'page-charts.c',
    'page-data.c',
    'page-json.c',
    'page-tables.c',
    'recapture.c',
    'redact.c',
    'redactor.c',
    'remarks.c',
    'report.c',
    'scratch.c',
    'sqlite.c',
    'step-totals.c',
    'terminal.c',
    'text.c',
    'trace-choice.c',
    'trace-lanes.c',
    'trace.c',
    'wording.c',
    'xlsx-check.c',
    'xlsx.c',
  ),
  c_args: version_args,
  link_with: page_lib,
  dependencies: report_deps,
)
report_dep = declare_dependency(link_with: report_lib, dependencies: report_deps)

install_data('report.schema.json', install_dir: data_install_dir)
