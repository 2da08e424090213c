#include "core/report/scratch.h"

#include "core/base/temp-file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX ".msprof-"

/* After this long, a file counts as abandoned wherever its process ran. */
#define MAX_AGE_S ((time_t)24 * 60 * 60)

/* Only ever prepended to, so that a handler always sees a whole list. */
static GSList *created_paths;

void
msp_scratch_remove_all (void)
{
  for (const GSList *link = g_atomic_pointer_get (&created_paths); link != NULL; link = link->next)
    if (unlink (link->data) != 0)
      rmdir (link->data);
}

static void
remove_all_and_die (int signal_number)
{
  msp_scratch_remove_all ();
  raise (signal_number);
}

static void
catch_ending_signals (void)
{
  static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
  const struct sigaction action = { .sa_handler = remove_all_and_die,
                                    .sa_flags = (int)SA_RESETHAND };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      struct sigaction usual;

      /* What nohup ignores stays ignored. */
      if (sigaction (signals[i], NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
        sigaction (signals[i], &action, NULL);
    }
}

void
msp_scratch_adopt (const char *path)
{
  GSList *longer = g_slist_prepend (created_paths, g_strdup (path));

  catch_ending_signals ();
  g_atomic_pointer_set (&created_paths, longer);
}

/* Each nameless file holds a descriptor, and an export can have thousands of files. */
static gboolean
can_spare (int descriptor)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0 || (rlim_t)descriptor < limit.rlim_cur / 2)
    return TRUE;
  limit.rlim_cur = limit.rlim_max;
  return setrlimit (RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor < limit.rlim_cur / 2;
}

int
msp_scratch_open_nameless (const char *dir)
{
  int descriptor = open (dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  g_autofree char *path = msp_temp_file_path (descriptor);

  if (descriptor < 0 || (can_spare (descriptor) && access (path, W_OK) == 0))
    return descriptor;
  close (descriptor);
  return -1;
}

/* A process id means nothing on another machine or in another container that shares the folder. */
static char *
make_local_prefix (void)
{
  struct stat space = { 0 };

  (void)stat ("/proc/self/ns/pid", &space);
  return g_strdup_printf (PREFIX "%08x-", g_str_hash (g_get_host_name ()) ^ (guint)space.st_ino);
}

char *
msp_scratch_invent_path (const char *dir)
{
  g_autofree char *prefix = make_local_prefix ();

  return g_strdup_printf ("%s/%s%d-%08x", dir, prefix, (int)getpid (), g_random_int ());
}

gboolean
msp_scratch_owns_name (const char *name)
{
  return g_str_has_prefix (name, PREFIX)
         && g_regex_match_simple ("^[0-9a-f]{8}-[0-9]+-[0-9a-f]{8}$", name + strlen (PREFIX), 0, 0);
}

char *
msp_scratch_create (const char *dir)
{
  g_autofree char *path = msp_scratch_invent_path (dir);

  msp_scratch_adopt (path);

  int descriptor = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;

  close (descriptor);
  return g_steal_pointer (&path);
}

static gboolean
is_abandoned (const char *name, const char *path)
{
  g_autofree char *prefix = make_local_prefix ();
  gint64 process =
      g_str_has_prefix (name, prefix) ? g_ascii_strtoll (name + strlen (prefix), NULL, 10) : 0;
  struct stat status;

  return (process > 0 && process <= G_MAXINT && kill ((pid_t)process, 0) != 0 && errno == ESRCH)
         || (lstat (path, &status) == 0 && status.st_ctime < time (NULL) - MAX_AGE_S);
}

void
msp_scratch_sweep (const char *dir)
{
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *path =
          msp_scratch_owns_name (name) ? g_build_filename (dir, name, NULL) : NULL;

      if (path != NULL && is_abandoned (name, path))
        unlink (path);
    }
}
