#include "core/report/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PREFIX ".msprof-"

/* Only ever prepended to, so that a handler always sees a whole list. */
static GSList *created_paths;

void
msp_scratch_remove_all (void)
{
  for (const GSList *link = g_atomic_pointer_get (&created_paths); link != NULL; link = link->next)
    unlink (link->data);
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

char *
msp_scratch_create (const char *dir)
{
  g_autofree char *path = g_strdup_printf ("%s/" PREFIX "%d-XXXXXX", dir, (int)getpid ());

  catch_ending_signals ();

  int descriptor = g_mkstemp_full (path, O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;

  GSList *longer = g_slist_prepend (created_paths, g_strdup (path));
  g_atomic_pointer_set (&created_paths, longer);
  close (descriptor);
  return g_steal_pointer (&path);
}

static gboolean
is_abandoned (const char *name)
{
  char *end = NULL;
  gint64 process =
      g_str_has_prefix (name, PREFIX) ? g_ascii_strtoll (name + strlen (PREFIX), &end, 10) : 0;

  return process > 0 && process <= G_MAXINT && *end == '-' && strlen (end) == strlen ("-XXXXXX")
         && kill ((pid_t)process, 0) != 0 && errno == ESRCH;
}

void
msp_scratch_sweep (const char *dir)
{
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (is_abandoned (name))
      {
        g_autofree char *path = g_build_filename (dir, name, NULL);

        unlink (path);
      }
}
