/* Preloaded into msprof-host, but not its workers: stops or fails a chosen call. See shim.h. */
#undef _FILE_OFFSET_BITS /* both names of each function are defined here */
#undef _FORTIFY_SOURCE
#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define ALSO_64(name) EXPORT __typeof__ (name##64) name##64 __attribute__ ((alias (#name)))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

static long watched_kind;
static long chosen_call;
static bool lacks_tmpfile;
static const char *watched_folder;
static atomic_long call_count;
static atomic_int lasting_problem;

static long
number_in (const char *variable)
{
  const char *text = getenv (variable);

  return text != NULL ? strtol (text, NULL, 10) : 0;
}

static __attribute__ ((constructor)) void
start (void)
{
  watched_folder = getenv (SHIM_UNDER_VARIABLE);
  watched_kind = number_in (SHIM_KIND_VARIABLE);
  chosen_call = number_in (SHIM_AT_VARIABLE);
  lacks_tmpfile = number_in (SHIM_NO_TMPFILE_VARIABLE) != 0;
  unsetenv ("LD_PRELOAD");
}

static bool
is_watched (ShimKind kind, const char *path)
{
  return watched_kind == kind && strncmp (path, watched_folder, strlen (watched_folder)) == 0;
}

static bool
is_watched_descriptor (ShimKind kind, int descriptor)
{
  char link_path[32];
  char buffer[PATH_MAX] = "";

  if (watched_kind != kind)
    return false;
  (void)snprintf (link_path, sizeof link_path, "/proc/self/fd/%d", descriptor);
  return readlink (link_path, buffer, sizeof buffer - 1) > 0 && is_watched (kind, buffer);
}

/* Sets errno if the call is to fail. */
static bool
fails (bool is_counted)
{
  ShimOrder order = { lasting_problem };

  if (!is_counted)
    return false;

  char news = ++call_count == chosen_call ? SHIM_STOPPED : SHIM_PASSED;

  send (SHIM_SOCKET_FD, &news, 1, MSG_NOSIGNAL);
  if (news == SHIM_STOPPED)
    TEMP_FAILURE_RETRY (recv (SHIM_SOCKET_FD, &order, sizeof order, MSG_WAITALL));
  if (order.is_lasting)
    lasting_problem = order.problem;
  if (order.problem != 0)
    errno = order.problem;
  return order.problem != 0;
}

EXPORT ssize_t
read (int descriptor, void *buffer, size_t size)
{
  return fails (is_watched_descriptor (SHIM_READ, descriptor))
             ? -1
             : syscall (SYS_read, descriptor, buffer, size);
}

EXPORT ssize_t
pread (int descriptor, void *buffer, size_t size, off_t offset)
{
  return fails (is_watched_descriptor (SHIM_READ, descriptor))
             ? -1
             : syscall (SYS_pread64, descriptor, buffer, size, offset);
}
ALSO_64 (pread);

EXPORT ssize_t
write (int descriptor, const void *buffer, size_t size)
{
  return fails (is_watched_descriptor (SHIM_WRITE, descriptor))
             ? -1
             : syscall (SYS_write, descriptor, buffer, size);
}

EXPORT ssize_t
pwrite (int descriptor, const void *buffer, size_t size, off_t offset)
{
  return fails (is_watched_descriptor (SHIM_WRITE, descriptor))
             ? -1
             : syscall (SYS_pwrite64, descriptor, buffer, size, offset);
}
ALSO_64 (pwrite);

EXPORT int
mkdir (const char *path, mode_t mode)
{
  return fails (is_watched (SHIM_NAME, path)) ? -1 : mkdirat (AT_FDCWD, path, mode);
}

EXPORT int
rename (const char *from, const char *to)
{
  return fails (is_watched (SHIM_NAME, to)) ? -1 : renameat (AT_FDCWD, from, AT_FDCWD, to);
}

EXPORT int
linkat (int from_dir, const char *from, int to_dir, const char *to, int flags)
{
  return fails (is_watched (SHIM_NAME, to))
             ? -1
             : (int)syscall (SYS_linkat, from_dir, from, to_dir, to, flags);
}

EXPORT int
open (const char *path, int flags, ...)
{
  bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;

  va_start (rest, flags);
  mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg (rest, mode_t) : 0;
  va_end (rest);
  if (!is_nameless || !lacks_tmpfile)
    return openat (AT_FDCWD, path, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}
ALSO_64 (open);

/* The C library's streams do not call write () by its name, so watched ones are given these. */

static ssize_t
read_stream (void *stream, char *buffer, size_t size)
{
  return read (fileno (stream), buffer, size);
}

static ssize_t
write_stream (void *stream, const char *buffer, size_t size)
{
  ssize_t length = write (fileno (stream), buffer, size);

  return length > 0 ? length : 0;
}

static int
seek_stream (void *stream, off64_t *offset, int whence)
{
  *offset = lseek (fileno (stream), *offset, whence);
  return *offset < 0 ? -1 : 0;
}

static int
close_stream (void *stream)
{
  return fclose (stream);
}

static FILE *
wrap_stream (FILE *stream, const char *mode)
{
  if (stream == NULL || mode[0] != 'w' || !is_watched_descriptor (SHIM_WRITE, fileno (stream)))
    return stream;
  return fopencookie (
      stream, mode,
      (cookie_io_functions_t){ read_stream, write_stream, seek_stream, close_stream });
}

EXPORT FILE *
fopen (const char *path, const char *mode)
{
  FILE *(*next) (const char *, const char *) = NULL;

  *(void **)&next = dlsym (RTLD_NEXT, "fopen");
  return wrap_stream (next (path, mode), mode);
}
ALSO_64 (fopen);

EXPORT FILE *
fdopen (int descriptor, const char *mode)
{
  FILE *(*next) (int, const char *) = NULL;

  *(void **)&next = dlsym (RTLD_NEXT, "fdopen");
  return wrap_stream (next (descriptor, mode), mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
