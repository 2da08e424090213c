idle_plugin = shared_module('idle', 'idle.c', name_prefix: '', dependencies: sdk_headers_dep)
idle_plugin_dir = meson.current_build_dir()
