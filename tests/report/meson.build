report_fixture_lib = static_library(
  'msp-report-fixture',
  'fixture.c',
  dependencies: [report_dep, support_dep],
)

foreach name : ['documents', 'exports', 'fold', 'output', 'terminal']
  test(
    name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      link_with: report_fixture_lib,
      dependencies: [report_dep, support_dep, libarchive_dep],
    ),
    suite: 'report',
    kwargs: test_options,
  )
endforeach
