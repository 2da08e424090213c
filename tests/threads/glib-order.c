/* GLib is not instrumented and its locks use futexes, so ThreadSanitizer cannot see the order that
 * they make. run-tsan has the linker put these in the way of our calls, to tell it. */
#include <glib.h>

/* Not every compiler is installed with <sanitizer/tsan_interface.h>. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __tsan_acquire (void *address);
void __tsan_release (void *address);
/* NOLINTEND(bugprone-reserved-identifier) */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(Result, name, ...)                                                                    \
  Result __real_##name (__VA_ARGS__);                                                              \
  Result __wrap_##name (__VA_ARGS__);                                                              \
  Result __wrap_##name (__VA_ARGS__)

WRAP (void, g_mutex_lock, GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (void, g_mutex_unlock, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (void, g_cond_wait, GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_once_init_enter, volatile void *place)
{
  gboolean is_first = __real_g_once_init_enter (place);

  __tsan_acquire ((void *)place);
  return is_first;
}

WRAP (void, g_once_init_leave, volatile void *place, gsize result)
{
  __tsan_release ((void *)place);
  __real_g_once_init_leave (place, result);
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

WRAP (void, g_atomic_rc_box_release_full, gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  __real_g_atomic_rc_box_release_full (box, acquire_and_clear);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
