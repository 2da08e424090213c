/* Files and streams as they grow, rotate, lag and break. */
#include "tests/monitor/rig.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>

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
add_source_tests (void)
{
  g_test_add_func ("/sources/backlog-is-read-in-step", test_backlog);
  g_test_add_func ("/sources/rotation-gives-the-finished-totals", test_rotation);
  g_test_add_func ("/sources/deleted-and-replaced-files", test_files_that_change);
  g_test_add_func ("/sources/stray-times", test_stray_times);
  g_test_add_func ("/sources/lagging-and-silent-rank", test_lagging_rank);
  g_test_add_func ("/sources/late-records", test_late_records);
  g_test_add_func ("/sources/earlier-run-in-the-folder", test_earlier_run);
  g_test_add_func ("/sources/quiet-stream", test_quiet_stream);
  g_test_add_func ("/sources/bad-lines", test_bad_lines);
}
