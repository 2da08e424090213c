# Each folder includes only the folders above it in this list.
core_includes = include_directories('..')

subdir('base')
subdir('bundle')
subdir('parse')
subdir('model')
subdir('readers')
subdir('sql')
subdir('host')
subdir('report')
subdir('live')
subdir('cli')
subdir('mpi')
