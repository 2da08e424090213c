#include "tests/benchmark/measure.h"

#include "tests/benchmark/tree-memory.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double
seconds (struct timeval time)
{
  return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

/* Returns the wait status. */
static int
watch (GPid child, gulong sample_interval_us, MspCost *cost)
{
  struct rusage usage = { 0 };
  int status = -1;

  while (wait4 (child, &status, sample_interval_us > 0 ? WNOHANG : 0, &usage) == 0)
    {
      guint64 bytes = msp_tree_memory_bytes (child);

      cost->peak_bytes = MAX (cost->peak_bytes, bytes);
      g_usleep (sample_interval_us);
    }
  cost->cpu_s = seconds (usage.ru_utime) + seconds (usage.ru_stime);
  return status;
}

static gboolean
check_status (const char *const *argv, int status, const char *log_path, GError **error)
{
  if (WIFEXITED (status) && WEXITSTATUS (status) == 0)
    return TRUE;

  g_autofree char *command = g_strjoinv (" ", (char **)argv);
  g_autofree char *log = NULL;

  g_file_get_contents (log_path, &log, NULL, NULL);
  g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "`%s` ended with %s %d\n%s", command,
               WIFEXITED (status) ? "status" : "signal",
               WIFEXITED (status) ? WEXITSTATUS (status) : WTERMSIG (status),
               log != NULL ? log : "");
  return FALSE;
}

gboolean
msp_measure (const char *const *argv, gulong sample_interval_us, MspCost *cost, GError **error)
{
  const GSpawnFlags flags =
      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL;
  g_autofree char *log_path = NULL;
  int log = g_file_open_tmp ("msprof-benchmark-XXXXXX.log", &log_path, error);
  g_autoptr (GTimer) timer = g_timer_new ();
  GPid child = 0;

  *cost = (MspCost){ 0 };
  if (log < 0)
    return FALSE;

  gboolean ok = g_spawn_async_with_fds (NULL, (char **)argv, NULL, flags, NULL, NULL, &child, -1,
                                        -1, log, error);
  if (ok)
    {
      int status = watch (child, sample_interval_us, cost);

      cost->wall_s = g_timer_elapsed (timer, NULL);
      ok = check_status (argv, status, log_path, error);
    }
  close (log);
  g_unlink (log_path);
  return ok;
}

gboolean
msp_run_unmeasured (const char *const *argv, GError **error)
{
  MspCost ignored;

  return msp_measure (argv, 0, &ignored, error);
}
