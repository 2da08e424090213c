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
    'cursor.c',
    'decoder.c',
    'ending.c',
    'flow.c',
    'folder.c',
    'item.c',
    'pull-stream.c',
    'sniff.c',
    'source.c',
    'spool.c',
    'unpack.c',
    'walk.c',
  ),
  dependencies: bundle_deps,
)
bundle_dep = declare_dependency(link_with: bundle_lib, dependencies: bundle_deps)
