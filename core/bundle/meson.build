bundle_deps = [base_dep, libarchive_dep]
bundle_lib = static_library(
  'msp-bundle',
  files(
    'archive.c',
    'bundle.c',
    'folder.c',
    'pull-stream.c',
    'sniff.c',
    'spool.c',
    'walk.c',
  ),
  dependencies: bundle_deps,
)
bundle_dep = declare_dependency(link_with: bundle_lib, dependencies: bundle_deps)
