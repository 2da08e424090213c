subdir('capture')
subdir('monitor')
subdir('watch')
