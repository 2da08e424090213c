/* From lines to sealed windows, without analyzers. */
#include "core/live/monitor/sources.h"
#include "tests/monitor/suites.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>

typedef struct {
  MspFollowedJob *job;
  MspWindowQueue *windows;
  MspInlet inlet;
  MspSources *sources;

  guint window_count;
  guint incomplete_count;
  guint silent_count;
  guint uneven_count; /* windows whose ranks differ in their steps */
  gint64 kernel_ns;   /* of the targets' kernels, leaving out those of other windows' steps */
  gint64 idle_ns;     /* in all steps but the job's first */
  guint64 last_target_rows;
} Rig;

static void
rig_clear (Rig *self)
{
  msp_sources_free (self->sources);
  msp_inlet_clear (&self->inlet);
  msp_window_queue_free (self->windows);
  msp_followed_job_free (self->job);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

/* With no memory to spare, so that whatever can go to disk does. */
static void
rig_open (Rig *self, const char *path, gboolean follows, gint64 window_ms, gint64 lateness_ms)
{
  g_autoptr (GError) error = NULL;

  self->job = msp_followed_job_new (
      &(MspFollowOptions){ window_ms * 1000000, lateness_ms * 1000000, G_MAXUINT });
  self->windows = msp_window_queue_new (self->job);
  msp_inlet_init (&self->inlet, self->job, self->windows);
  self->sources = msp_sources_open ((const char *[]){ path, NULL }, follows, &self->inlet, &error);
  g_assert_no_error (error);
}

static void
look_at_target (Rig *self, const MspBlock *block)
{
  const gint32 *steps = msp_block_values (block, MSP_TABLE_STEPS, "step");
  const gint64 *idle_ns = msp_block_values (block, MSP_TABLE_STEPS, "ledger_idle_ns");
  const gint32 *step_rows = msp_block_values (block, MSP_TABLE_KERNELS, "step_row");
  const gint64 *dur_ns = msp_block_values (block, MSP_TABLE_KERNELS, "dur_ns");

  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_STEPS); i++)
    self->idle_ns += steps[i] != 0 && idle_ns[i] != MSP_NULL_I64 ? idle_ns[i] : 0;
  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_KERNELS); i++)
    self->kernel_ns += step_rows[i] != MSP_NO_ROW ? dur_ns[i] : 0;
}

static void
look_at_model (Rig *self, const MspModel *model)
{
  guint64 rows[MSP_ROLE_BASELINE + 1] = { 0 };
  gboolean is_uneven = FALSE;

  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspBlock *block = msp_model_block (model, i);
      MspRole role = msp_model_profile (model, i)->role;

      rows[role] += msp_block_row_count (block, MSP_TABLE_KERNELS);
      if (role != MSP_ROLE_TARGET)
        continue;
      look_at_target (self, block);
      is_uneven |= msp_block_row_count (block, MSP_TABLE_STEPS)
                   != msp_block_row_count (msp_model_block (model, 0), MSP_TABLE_STEPS);
    }
  g_assert_cmpuint (rows[MSP_ROLE_BASELINE], ==, self->last_target_rows);
  self->last_target_rows = rows[MSP_ROLE_TARGET];
  self->uneven_count += is_uneven;
}

static void
close_until (Rig *self, gint64 now_ns)
{
  for (gint64 due_ns;
       (due_ns = msp_window_queue_due_ns (self->windows)) != G_MAXINT64 && due_ns <= now_ns;)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (MspLiveWindow) window = msp_window_queue_close (self->windows, now_ns, &error);

      g_assert_no_error (error);
      if (window == NULL)
        continue;
      self->window_count++;
      self->incomplete_count += window->is_incomplete;
      self->silent_count += window->silent_ranks->len > 0;
      if (window->model != NULL)
        look_at_model (self, window->model);
    }
}

static void
read_available (Rig *self)
{
  do
    close_until (self, msp_sources_now_ns (self->sources));
  while (msp_sources_read (self->sources, 0));
}

static void
read_until_bytes (Rig *self, guint64 byte_count)
{
  while (self->inlet.read_bytes < byte_count)
    {
      msp_sources_read (self->sources, 10);
      close_until (self, msp_sources_now_ns (self->sources));
    }
  read_available (self);
}

static void
finish (Rig *self)
{
  read_available (self);
  msp_sources_finish (self->sources);
  close_until (self, G_MAXINT64);
}

static const MspSender *
sender_of (const Rig *self, gint32 rank)
{
  return msp_followed_job_sender (self->job, rank, "");
}

static const MspStepSums *
sums_of (const Rig *self, gint32 rank)
{
  return &g_array_index (sender_of (self, rank)->lanes, MspLane, 0).whole;
}

static void
assert_nothing_lost (const Rig *self)
{
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    g_assert_cmpint (self->job->losses[loss], ==, 0);
}

/* The fake job's devices work without a gap from start to end. */
static void
assert_analysed_once (const Rig *self, const MspFakeJob *job)
{
  g_assert_cmpint (self->job->record_count, ==, job->record_count);
  g_assert_cmpint (self->kernel_ns, ==, job->elapsed_ns * job->rank_count);
  g_assert_cmpint (self->idle_ns, ==, 0);
  assert_nothing_lost (self);
}

static void
test_edges (gconstpointer window_ms)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 25);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, write_files (texts), FALSE, GPOINTER_TO_INT (window_ms), 2000);
  finish (&rig);
  assert_analysed_once (&rig, &job);
  g_assert_cmpint (sums_of (&rig, 1)->step_count, ==, 25);
  g_assert_cmpint (sums_of (&rig, 1)->kernel_count, ==, 25 * 11L);
  g_assert_cmpuint (rig.window_count, >=, 5);
  g_assert_cmpuint (rig.uneven_count, ==, 0);
}

static void
test_no_marks (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.step_word = NULL;

  g_autoptr (GPtrArray) texts = run_job (&job, 12);

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  finish (&rig);
  assert_analysed_once (&rig, &job);
}

static void
test_no_kernels (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 8);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  rig.job->options.kinds &= ~(1u << MSP_RECORD_KERNEL);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 8);
  g_assert_cmpint (rig.idle_ns, ==, 0);
}

static void
test_instant_marks (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.marks_instants = TRUE;

  g_autoptr (GPtrArray) texts = run_job (&job, 20);

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 19);
  g_assert_cmpint (sums_of (&rig, 0)->kernel_count, ==, 19 * 11L);
  g_assert_cmpint (rig.idle_ns, ==, 0);
}

/* The oldest file that is left begins within a step, and the last kernels were never written. */
static void
test_partial_steps (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };
  g_autoptr (GPtrArray) texts = run_job (&job, 10);
  g_autoptr (GPtrArray) last = run_job (&job, 1);

  for (guint rank = 0; rank < 2; rank++)
    {
      GString *text = texts->pdata[rank];
      g_auto (GStrv) lines = g_strsplit (((GString *)last->pdata[rank])->str, "\n", -1);

      g_string_erase (text, 0, strstr (text->str, "{\"correlationId\":8,\"dev") - text->str);
      g_string_append_printf (text, "%s\n%s\n%s\n", lines[0], lines[11], lines[22]);
    }
  rig_open (&rig, write_files (texts), FALSE, 4000, 2000);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 9);
  g_assert_cmpint (sums_of (&rig, 0)->kernel_count, ==, 9 * 11L);
}

static void
test_backlog (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.rank_count = 6;
  job.kernel_count = 150;

  g_autoptr (GPtrArray) texts = run_job (&job, 24);

  rig_open (&rig, write_files (texts), FALSE, 4000, 2000);
  while (rig.window_count == 0 && msp_sources_read (rig.sources, 0))
    close_until (&rig, msp_sources_now_ns (rig.sources));
  g_assert_cmpint (rig.job->record_count, <, job.record_count / 2);
  finish (&rig);
  assert_analysed_once (&rig, &job);
}

/* A file has 40 lines. They are written in pieces that end anywhere, and only the newest files are
 * kept. Returns the bytes written. */
static gsize
write_piece (const char *dir, guint rank, const GString *text, gsize *offset, gsize length)
{
  gsize first = *offset;
  gsize end = MIN (first + length, text->len);
  guint line = 0;

  for (gsize i = 0; i < first; i++)
    line += text->str[i] == '\n';
  for (; *offset < end; line++)
    {
      gsize size = MIN (strcspn (text->str + *offset, "\n") + 1, end - *offset);

      g_free (append_to_file (dir, rank, line / 40, text->str + *offset, size));
      *offset += size;
      if (line / 40 >= 5)
        {
          g_autofree char *old = append_to_file (dir, rank, line / 40 - 5, "", 0);

          g_unlink (old);
        }
    }
  return end - first;
}

static void
test_rotation (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 20);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  const char *dir = msp_test_scratch_dir ();
  g_auto (Rig) live = { 0 };
  g_auto (Rig) finished = { 0 };
  gsize offsets[2] = { 0 };

  rig_open (&live, dir, TRUE, 3000, 8000);
  for (gsize written = 1; written > 0;)
    {
      written = 0;
      for (guint rank = 0; rank < 2; rank++)
        written += write_piece (dir, rank, texts->pdata[rank], &offsets[rank],
                                (gsize)g_rand_int_range (random, 15000, 21000));
      read_until_bytes (&live, offsets[0] + offsets[1]);
    }
  g_assert_cmpuint (live.window_count, >, 0);
  finish (&live);
  assert_analysed_once (&live, &job);

  rig_open (&finished, write_files (texts), FALSE, 3000, 8000);
  finish (&finished);
  for (gint32 rank = 0; rank < 2; rank++)
    {
      const MspSender *a = sender_of (&live, rank);
      const MspSender *b = sender_of (&finished, rank);

      g_assert_cmpmem (a->record_counts, sizeof a->record_counts, b->record_counts,
                       sizeof b->record_counts);
      g_assert_cmpmem (a->record_time_ns, sizeof a->record_time_ns, b->record_time_ns,
                       sizeof b->record_time_ns);
      g_assert_cmpmem (sums_of (&live, rank), sizeof (MspStepSums), sums_of (&finished, rank),
                       sizeof (MspStepSums));
    }
}

static void
add_kernel (GString *text, gint64 start_ns, gint64 dur_ns)
{
  g_string_append_printf (
      text,
      "{\"kind\":\"Kernel\",\"name\":\"odd\",\"deviceId\":0,\"startNs\":%" G_GINT64_FORMAT
      ",\"endNs\":%" G_GINT64_FORMAT "}\n",
      start_ns, start_ns + dur_ns);
}

static void
test_files_that_change (void)
{
  g_autoptr (GString) line = g_string_new (NULL);
  const char *dir = msp_test_scratch_dir ();
  g_auto (Rig) rotated = { 0 };
  g_auto (Rig) plain = { 0 };

  add_kernel (line, MSP_FAKE_EPOCH_NS, 5);

  g_autofree char *first = append_to_file (dir, 0, 0, line->str, line->len);
  g_autofree char *path = msp_test_write_file (dir, "log.jsonl", line->str);

  rig_open (&rotated, first, TRUE, 1000, 1000);
  rig_open (&plain, path, TRUE, 1000, 1000);
  read_available (&rotated);
  read_available (&plain);
  g_unlink (first);
  g_free (append_to_file (dir, 0, 5, line->str, line->len));
  g_free (append_to_file (dir, 1, 5, line->str, line->len));
  g_free (msp_test_write_file (dir, "log.jsonl", line->str));
  finish (&rotated);
  finish (&plain);
  g_assert_cmpint (rotated.job->record_count, ==, 2);
  g_assert_cmpint (rotated.job->losses[MSP_LOSS_FILES], ==, 1);
  g_assert_cmpint (plain.job->record_count, ==, 2);
}

static void
test_stray_times (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (Rig) rig = { 0 };

  job.rank_count = 1;
  job.kernel_count = 300;
  add_kernel (text, 2 * MSP_FAKE_EPOCH_NS, 5);
  add_kernel (text, 1000, 5);
  for (guint i = 0; i < 12; i++)
    {
      msp_fake_job_step (&job, &text);
      add_kernel (text, MSP_FAKE_EPOCH_NS + 3600 * MSP_NS_PER_S * (i + 1), 5);
      if (i == 2)
        add_kernel (text, MSP_FAKE_EPOCH_NS + job.elapsed_ns, 86400 * MSP_NS_PER_S);
    }

  g_autofree char *path = append_to_file (msp_test_scratch_dir (), 0, 0, text->str, text->len);

  rig_open (&rig, path, FALSE, 3000, 2000);
  finish (&rig);
  g_assert_cmpint (rig.job->losses[MSP_LOSS_STRAY], ==, 15);
  g_assert_cmpint (rig.job->losses[MSP_LOSS_LATE], ==, 0);
  g_assert_cmpint (rig.kernel_ns, ==, job.elapsed_ns);
  g_assert_cmpuint (rig.window_count, <=, 5);
}

static void
test_lagging_rank (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) early = run_job (&job, 5);
  g_autoptr (GPtrArray) middle = run_job (&job, 5);
  g_autoptr (GPtrArray) late = run_job (&job, 25);
  const GString *pieces[] = { middle->pdata[0], middle->pdata[1], late->pdata[0], late->pdata[1] };
  const char *dir = write_files (early);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, dir, TRUE, 4000, 3000);
  read_available (&rig);
  for (guint i = 0; i < G_N_ELEMENTS (pieces); i++)
    {
      g_free (append_to_file (dir, i % 2, 0, pieces[i]->str, pieces[i]->len));
      read_until_bytes (&rig, rig.inlet.read_bytes + pieces[i]->len);
      /* Rank 1 is waited for while it is 5 s behind, but not when it has been silent for 25. */
      if (i == 1)
        assert_nothing_lost (&rig);
      if (i == 2)
        g_assert_cmpuint (rig.silent_count, >=, 3);
    }
  finish (&rig);
  g_assert_cmpint (sender_of (&rig, 0)->late_count, ==, 0);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 35);
  g_assert_cmpint (rig.job->record_count, ==, job.record_count);
  g_assert_cmpint (sender_of (&rig, 1)->late_count, >, 10 * 23L);
}

static void
test_late_records (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 20);
  g_autoptr (GString) old = g_string_new (NULL);
  const char *dir = write_files (texts);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, dir, TRUE, 4000, 2000);
  read_available (&rig);
  for (guint i = 0; i < 30; i++)
    add_kernel (old, MSP_FAKE_EPOCH_NS + MSP_NS_PER_S + i, 5);
  g_free (append_to_file (dir, 0, 0, old->str, old->len));
  finish (&rig);
  g_assert_cmpint (rig.job->losses[MSP_LOSS_LATE], ==, 30);
  g_assert_cmpint (rig.kernel_ns, ==, 2 * job.elapsed_ns);
  g_assert_cmpuint (rig.incomplete_count, ==, 1);
}

/* The files of an earlier run lie in the folder, and must not hold this one's windows back. */
static void
test_earlier_run (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) old = run_job (&job, 6);
  const char *dir = write_files (old);
  g_auto (Rig) rig = { 0 };

  job.elapsed_ns += 7200 * MSP_NS_PER_S;
  job.step = 0;
  job.kernel_count = 200;

  g_autoptr (GPtrArray) texts = run_job (&job, 20);
  g_autofree char *path = msp_test_write_file (dir, "msmonitor_7_20270115100000000_0.jsonl",
                                               ((GString *)texts->pdata[0])->str);

  rig_open (&rig, dir, TRUE, 4000, 2000);
  read_available (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, >, 6 + 10);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 6 + 20);
  assert_nothing_lost (&rig);
}

static void
test_quiet_stream (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.step_ns = 4000000;

  g_autoptr (GPtrArray) texts = run_job (&job, 4);

  rig_open (&rig, write_files (texts), TRUE, 20, 20);
  read_available (&rig);
  g_assert_cmpuint (rig.window_count, ==, 0);
  for (guint i = 0; i < 1000 && msp_window_queue_due_ns (rig.windows) != G_MAXINT64; i++)
    {
      msp_sources_read (rig.sources, 10);
      read_available (&rig);
      if (sums_of (&rig, 0)->step_count == 4)
        break;
    }
  assert_analysed_once (&rig, &job);
}

static void
test_bad_lines (void)
{
  g_autoptr (GString) text = g_string_new ("\n");
  g_autofree char *long_line = g_strnfill (3 << 20, '[');
  g_auto (Rig) rig = { 0 };

  add_kernel (text, 1000, 5);
  g_string_append (text,
                   "{\"kind\":\"Kernel\",\"name\":\"cut\n[1]\n\xff\xfe\n{\"kind\":\"Memcpy\"}\n"
                   "{\"kind\":\"Kernel\"}\n{\"kind\":\"dropped\",\"count\":-1}\n{} {}\n");
  add_kernel (text, 1000, -5);
  add_kernel (text, G_MAXINT64 - 5, 5);
  g_string_append_printf (text, "%s\n", long_line);
  g_string_append (text,
                   " {\"kind\":\"API\",\"name\":\"a\\u0041\\n\",\"startNs\":9,\"endNs\":9}\r\n");
  add_kernel (text, 2000, 5);
  g_string_truncate (text, text->len - 1);

  g_autofree char *path = msp_test_write_file (msp_test_scratch_dir (), "log", text->str);

  rig_open (&rig, path, FALSE, 1000, 1000);
  finish (&rig);
  g_assert_cmpint (rig.job->record_count, ==, 3);
  g_assert_cmpint (rig.job->losses[MSP_LOSS_BAD], ==, 10);
  g_assert_true (g_str_has_suffix (rig.job->first_losses[MSP_LOSS_BAD], "/log:3"));
}

void
add_window_tests (void)
{
  g_test_add_data_func ("/windows/steps-across-edges", GINT_TO_POINTER (4000), test_edges);
  g_test_add_data_func ("/windows/steps-longer-than-windows", GINT_TO_POINTER (400), test_edges);
  g_test_add_func ("/windows/work-is-cut-without-marks", test_no_marks);
  g_test_add_func ("/windows/no-kernels-is-not-idle", test_no_kernels);
  g_test_add_func ("/windows/instant-marks", test_instant_marks);
  g_test_add_func ("/windows/partial-steps-are-left-out", test_partial_steps);
  g_test_add_func ("/windows/backlog-is-read-in-step", test_backlog);
  g_test_add_func ("/windows/rotation-gives-the-finished-totals", test_rotation);
  g_test_add_func ("/windows/deleted-and-replaced-files", test_files_that_change);
  g_test_add_func ("/windows/stray-times", test_stray_times);
  g_test_add_func ("/windows/lagging-and-silent-rank", test_lagging_rank);
  g_test_add_func ("/windows/late-records", test_late_records);
  g_test_add_func ("/windows/earlier-run-in-the-folder", test_earlier_run);
  g_test_add_func ("/windows/quiet-stream", test_quiet_stream);
  g_test_add_func ("/windows/bad-lines", test_bad_lines);
}
