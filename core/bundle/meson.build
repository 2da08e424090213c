# Optional: without it, zips are inflated by libarchive alone, and liblzma makes checksums.
isal_dep = dependency('libisal', required: get_option('isal'), include_type: 'system')
isal_args = isal_dep.found() ? ['-DMSP_HAVE_ISAL'] : []
bundle_deps = [
  base_dep,
  isal_dep,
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
    'entry-name.c',
    'flow.c',
    'folder.c',
    'inflater.c',
    'item.c',
    'pull-stream.c',
    'sniff.c',
    'source.c',
    'spool.c',
    'stamp.c',
    'unpack.c',
    'walk.c',
  ),
  c_args: isal_args,
  dependencies: bundle_deps,
)
bundle_dep = declare_dependency(link_with: bundle_lib, dependencies: bundle_deps)
