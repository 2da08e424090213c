# run-tsan compiles it by itself; here it gets our warnings, and clang-tidy gets its flags.
static_library('glib-order', 'glib-order.c', dependencies: glib_dep)
