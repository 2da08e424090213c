bundle_deps = [
  base_dep,
  libarchive_dep,
  dependency('liblzma', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
]
bundle_lib = static_library(
  'msp-bundle',
  files(
    'archive.c',
    'bundle.c',
    'decoder.c',
    'flow.c',
    'folder.c',
    'pull-stream.c',
    'sniff.c',
    'spool.c',
    'walk.c',
  ),
  dependencies: bundle_deps,
)
bundle_dep = declare_dependency(link_with: bundle_lib, dependencies: bundle_deps)
