# Alone in a folder, away from the fixtures that cannot be loaded.
spin_plugin = shared_module('faulty', '../../host/fixtures/faulty.c', kwargs: fixture_options)
