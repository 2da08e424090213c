#include "tests/benchmark/stream.h"

#include "tests/benchmark/tree-memory.h"
#include "tests/monitor/fake-job.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANK_COUNT 4
#define KERNEL_COUNT 2500
#define RECORDS_PER_STEP (RANK_COUNT * (2L * KERNEL_COUNT + 3))
#define WINDOW_S 30
#define SLOW_FROM_SHARE 0.7
#define N_PARTS 10
#define SAMPLE_INTERVAL_US 50000

typedef struct {
  MspFakeJob job;
  guint step_count;
  gint64 slow_from_ns;
  GPid child;
  gint part; /* of the stream that is being written; N_PARTS once the monitor has ended */
  guint64 peak_bytes[N_PARTS];
} Stream;

/* Its workers inherit that. */
static void
keep_to_one_core (G_GNUC_UNUSED gpointer data)
{
  cpu_set_t cores;
  int core = sched_getcpu ();

  CPU_ZERO (&cores);
  CPU_SET ((gsize)MAX (core, 0), &cores);
  if (sched_setaffinity (0, sizeof cores, &cores) != 0)
    _exit (1);
}

static gpointer
sample_memory (gpointer stream)
{
  Stream *self = stream;

  for (int part; (part = g_atomic_int_get (&self->part)) < N_PARTS; g_usleep (SAMPLE_INTERVAL_US))
    {
      guint64 bytes = msp_tree_memory_bytes (self->child);

      self->peak_bytes[part] = MAX (self->peak_bytes[part], bytes);
    }
  return NULL;
}

static void
write_job (Stream *self, int descriptor)
{
  GString *texts[RANK_COUNT];
  FILE *pipe = fdopen (descriptor, "w");

  fcntl (descriptor, F_SETPIPE_SZ, 1 << 20);
  for (guint rank = 0; rank < RANK_COUNT; rank++)
    texts[rank] = g_string_new (NULL);
  while (self->job.step < self->step_count && !ferror (pipe))
    {
      g_atomic_int_set (&self->part, (int)(self->job.step * N_PARTS / self->step_count));
      if (self->job.step == self->job.first_slow_step)
        self->slow_from_ns = self->job.elapsed_ns;
      for (guint rank = 0; rank < RANK_COUNT; rank++)
        msp_fake_job_add_rank_line (g_string_truncate (texts[rank], 0), rank);
      msp_fake_job_step (&self->job, texts);
      for (guint rank = 0; rank < RANK_COUNT; rank++)
        fwrite (texts[rank]->str, 1, texts[rank]->len, pipe);
    }
  fclose (pipe);
  for (guint rank = 0; rank < RANK_COUNT; rank++)
    g_string_free (texts[rank], TRUE);
}

/* The window in which the slowdown was told, counting from 1 for the one in which it began. */
static gint64
find_delay (const Stream *self, const char *events)
{
  g_auto (GStrv) lines = g_strsplit (events, "\n", -1);
  gint64 window = 0;

  for (guint i = 0; lines[i] != NULL; i++)
    if (strstr (lines[i], "\"event\":\"window\"") != NULL)
      window++;
    else if (strstr (lines[i], "\"id\":\"monitor.slowdown\"") != NULL)
      return window - self->slow_from_ns / (WINDOW_S * G_GINT64_CONSTANT (1000000000));
  return 0;
}

static gboolean
print_figures (const Stream *self, const char *events, double wall_s, double cpu_s, GError **error)
{
  gint64 delay = find_delay (self, events);
  double count = (double)self->job.record_count;
  g_autofree char *ending = g_strdup_printf ("\"event\":\"end\",\"records\":%.0f,", count);
  const char *last_line = strstr (events, ending);

  g_print ("%.0f records of %d ranks, in %u steps\n", count, RANK_COUNT, self->step_count);
  g_print ("wall %.1f s, %.0f records/s\n", wall_s, count / wall_s);
  g_print ("CPU  %.1f s, %.0f records/s (with the analyzers)\n", cpu_s, count / cpu_s);
  g_print ("peak MB in each tenth of the stream:");
  for (guint part = 0; part < N_PARTS; part++)
    g_print (" %.0f", (double)self->peak_bytes[part] / 1e6);
  g_print ("\nslowdown told in window %" G_GINT64_FORMAT ", if it began in window 1\n", delay);

  if (last_line == NULL || strstr (last_line, "\"late_records\":0,\"stray_records\":0,") == NULL)
    g_set_error_literal (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "records were lost");
  else if (delay < 1 || delay > 2)
    g_set_error_literal (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                         "the slowdown was not told within two windows");
  else
    return TRUE;
  return FALSE;
}

static gboolean
run_monitor (Stream *self, char **argv, const char *events_path, GError **error)
{
  int output = open (events_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autofree char *events = NULL;
  struct rusage usage = { 0 };
  int status = -1;
  int input = -1;
  gboolean has_started = g_spawn_async_with_pipes_and_fds (
      NULL, (const char *const *)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
      keep_to_one_core, NULL, -1, output, -1, NULL, NULL, 0, &self->child, &input, NULL, NULL,
      error);

  if (output >= 0)
    close (output);
  if (!has_started)
    return FALSE;

  GThread *sampler = g_thread_new ("sample", sample_memory, self);

  signal (SIGPIPE, SIG_IGN);
  write_job (self, input);
  wait4 (self->child, &status, 0, &usage);
  g_timer_stop (timer);
  g_atomic_int_set (&self->part, N_PARTS);
  g_thread_join (sampler);
  if (status != 0)
    {
      g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "the monitor failed");
      return FALSE;
    }
  return g_file_get_contents (events_path, &events, NULL, error)
         && print_figures (self, events, g_timer_elapsed (timer, NULL),
                           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec)
                               + (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                           error);
}

gboolean
msp_run_stream (const MspRequest *request, GError **error)
{
  g_autoptr (MspRace) race = msp_race_new (error);
  guint step_count = (guint)(request->record_count / RECORDS_PER_STEP) + 1;
  Stream self = {
    { .rank_count = RANK_COUNT,
      .kernel_count = KERNEL_COUNT,
      .name_count = KERNEL_COUNT,
      .step_ns = 970000000,
      .jitter = 0.03,
      .first_slow_step = (guint)(step_count * SLOW_FROM_SHARE),
      .end_slow_step = G_MAXUINT,
      .slow_share = 0.15,
      .step_word = "step",
      .seed = 1 },
    step_count,
  };

  if (race == NULL)
    return FALSE;

  g_autofree char *events_path = g_build_filename (race->scratch_dir, "events", NULL);
  MspRival *host = msp_race_add (race, "monitor",
                                 MSP_ARGV (request->host, "monitor", "-", "--json", "--window",
                                           G_STRINGIFY (WINDOW_S), "-o", race->output_dir));

  if (request->host_arguments != NULL)
    msp_rival_append (host, request->host_arguments);
  return run_monitor (&self, (char **)host->argv->pdata, events_path, error);
}
