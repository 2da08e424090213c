/* When a capture counts as ready. The clock is the test's own, so nothing here waits. */
#include "core/live/watch/entry.h"
#include "tests/watch/fixtures.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#define SETTLE_S 10
#define TIMEOUT_S 300
#define PT_0 "host_100_20260101000000000_ascend_pt"
#define PT_1 "host_101_20260101000000004_ascend_pt"

typedef struct {
  const char *dir;
  MspLoadOptions load;
  MspArrivalOptions options;
  MspWatchState *state;
  MspArrivals *arrivals;
  gint64 now_us;
  GString *log;
} Scene;

static void
set_up (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  self->dir = msp_test_scratch_dir ();
  self->load = msp_load_options_default ();
  self->options = (MspArrivalOptions){ self->dir, &self->load, (gint64)SETTLE_S * G_USEC_PER_SEC,
                                       (gint64)TIMEOUT_S * G_USEC_PER_SEC };
  self->state = msp_watch_state_open (NULL, self->dir, NULL);
  self->arrivals = msp_arrivals_new (&self->options, self->state);
  self->log = g_string_new (NULL);
}

static void
tear_down (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  msp_arrivals_free (self->arrivals);
  msp_watch_state_free (self->state);
  g_string_free (self->log, TRUE);
}

static void
record (Scene *self, const MspArrival *arrival)
{
  gint64 number = arrival->number ? arrival->number : msp_watch_state_last_number (self->state) + 1;
  g_autoptr (JsonObject) entry = msp_entry_new (arrival, number, 1, self->load.ranks);
  g_autofree char *ranks = msp_entry_ranks (entry, "ranks");
  g_autofree char *missing = msp_entry_ranks (entry, "missing_ranks");
  const MspPiece *first = arrival->pieces->pdata[0];

  g_string_append_printf (self->log, "%s#%d ", self->log->len > 0 ? "; " : "", (int)number);
  if (first->facts.is_usable)
    {
      g_string_append_printf (self->log, "step %d ranks %s%s%s", first->facts.first_step, ranks,
                              missing[0] != '\0' ? " without " : "", missing);
      json_object_set_string_member (entry, "report", "somewhere");
    }
  else
    g_string_append_printf (self->log, "%s x%u", arrival->is_raw ? "raw" : "broken",
                            arrival->pieces->len);
  msp_watch_state_put (self->state, number, arrival->pieces, entry);
}

/* Polls now and again after @seconds, and tells what came. */
static const char *
after (Scene *self, int seconds)
{
  g_string_truncate (self->log, 0);
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GError) error = NULL;

      self->now_us += (gint64)i * seconds * G_USEC_PER_SEC;
      msp_arrivals_poll (self->arrivals, self->now_us, &error);
      g_assert_no_error (error);
      for (MspArrival *arrival; (arrival = msp_arrivals_next (self->arrivals)) != NULL;)
        {
          record (self, arrival);
          msp_arrival_free (arrival);
        }
    }
  g_assert_true (msp_watch_state_check (self->state, NULL));
  return self->log->str;
}

static MspPieceStage
stage_of (const Scene *self, const char *name)
{
  MspPieceLook look;

  g_assert_true (msp_piece_look (self->dir, name, &look));
  return look.stage;
}

static void
put (const Scene *self, Rank rank)
{
  g_free (write_trace (self->dir, rank));
}

static void
test_folder_goes_through_its_stages (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  write_collecting (self->dir, PT_0);
  g_free (msp_test_write_file (self->dir, PT_0 "/profiler_info_0.json", "{\"config\":"));
  g_assert_cmpint (stage_of (self, PT_0), ==, MSP_PIECE_COLLECTING);
  g_assert_cmpstr (after (self, 10 * TIMEOUT_S), ==, "");

  write_raw (self->dir, PT_0, 0, "\"text\",\"db\"");
  g_assert_cmpint (stage_of (self, PT_0), ==, MSP_PIECE_RAW);
  g_assert_cmpstr (after (self, 2 * SETTLE_S), ==, "");

  write_parsed (self->dir, PT_0, (Rank){ 0, 0, 1 });
  write_output (self->dir, PT_0, "all_file.complete", "");
  g_assert_cmpint (stage_of (self, PT_0), ==, MSP_PIECE_PARSING);
  g_assert_cmpstr (after (self, 2 * SETTLE_S), ==, "");

  write_output (self->dir, PT_0, "analyse.done", "");
  g_assert_cmpstr (after (self, 0), ==, "#1 step 1 ranks 0");
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "");

  /* Having left a marker once, this parser is expected to again. */
  write_raw (self->dir, PT_1, 0, "\"text\"");
  write_parsed (self->dir, PT_1, (Rank){ 1, 0, 1 });
  g_assert_cmpstr (after (self, 2 * SETTLE_S), ==, "");
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "#2 step 11 ranks 0");
}

static void
test_unmarked_output_must_rest (Scene *self, gconstpointer name)
{
  write_raw (self->dir, name, 0, "\"text\"");
  write_parsed (self->dir, name, (Rank){ 0, 0, 1 });
  g_assert_cmpint (stage_of (self, name), ==, MSP_PIECE_UNMARKED);
  g_assert_cmpstr (after (self, SETTLE_S - 1), ==, "");
  write_output (self->dir, name, "api_statistic.csv", "Level\n");
  g_assert_cmpstr (after (self, SETTLE_S - 1), ==, "");
  g_assert_cmpstr (after (self, 1), ==, "#1 step 1 ranks 0");

  g_autofree char *raw = g_build_filename (self->dir, name, "FRAMEWORK/torch.op_range", NULL);

  g_assert_cmpint (g_remove (raw), ==, 0);
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "");
}

static void
test_raw_capture_is_taken_up_once_parsed (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  write_raw (self->dir, PT_0, 0, "\"text\"");
  write_raw (self->dir, PT_1, 1, "\"text\"");
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "#1 raw x2");
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "");
  write_parsed (self->dir, PT_0, (Rank){ 0, 0, 2 });
  write_parsed (self->dir, PT_1, (Rank){ 0, 1, 2 });
  g_assert_cmpstr (after (self, SETTLE_S), ==, "#2 step 1 ranks 0,1");
  g_assert_null (msp_watch_state_entry (self->state, 1));
}

static void
test_job_of_unknown_size_waits_for_writers (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  write_raw (self->dir, PT_0, 0, "\"text\"");
  write_parsed (self->dir, PT_0, (Rank){ 0, 0 });
  write_raw (self->dir, PT_1, 1, "\"text\"");
  /* Rank 0's next capture is no reason to wait. */
  write_collecting (self->dir, "host_100_20260101000100000_ascend_pt");
  g_assert_cmpstr (after (self, 5 * SETTLE_S), ==, "");
  write_parsed (self->dir, PT_1, (Rank){ 0, 1 });
  g_assert_cmpstr (after (self, SETTLE_S), ==, "#1 step 1 ranks 0,1");

  put (self, (Rank){ 5, 0 });
  g_assert_cmpstr (after (self, 5 * SETTLE_S), ==, "");
  put (self, (Rank){ 5, 1 });
  g_assert_cmpstr (after (self, SETTLE_S), ==, "#2 step 51 ranks 0,1");
}

static void
test_trace_being_written_is_awaited (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *text = trace_text ((Rank){ 0, 0, 1 });
  const gsize lengths[] = { 0, 30, strlen (text) / 2, strlen (text) - 2, strlen (text) };

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_autofree char *part = g_strndup (text, lengths[i]);

      g_free (msp_test_write_file (self->dir, "a.1.pt.trace.json", part));
      g_assert_cmpstr (after (self, TIMEOUT_S - 1), ==,
                       lengths[i] < strlen (text) ? "" : "#1 step 1 ranks 0");
    }
}

static void
test_gzip_needs_its_ending (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *text = trace_text ((Rank){ 0, 0, 1 });
  g_autofree char *path = g_build_filename (self->dir, "a.1.pt.trace.json.gz", NULL);
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  char packed[4096];
  gsize used = 0;
  gsize length = 0;

  g_converter_convert (G_CONVERTER (gzip), text, strlen (text), packed, sizeof packed,
                       G_CONVERTER_INPUT_AT_END, &used, &length, NULL);
  g_assert_true (g_file_set_contents (path, packed, (gssize)length - 4, NULL));
  g_assert_cmpstr (after (self, TIMEOUT_S - 1), ==, "");
  g_assert_true (g_file_set_contents (path, packed, (gssize)length, NULL));
  g_assert_cmpstr (after (self, 0), ==, "#1 step 1 ranks 0");
}

static void
test_late_rank_joins_its_own_capture (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  put (self, (Rank){ 0, 0, 2, .repeats = TRUE });
  put (self, (Rank){ 1, 1, 2, .repeats = TRUE });
  g_assert_cmpstr (after (self, TIMEOUT_S - 1), ==, "");
  put (self, (Rank){ 1, 0, 2, .repeats = TRUE });
  g_assert_cmpstr (after (self, 0), ==, "#1 step 1 ranks 0,1");
  g_assert_cmpstr (after (self, 1), ==, "#2 step 1 ranks 0 without 1");
  put (self, (Rank){ 0, 1, 2, .repeats = TRUE });
  g_assert_cmpstr (after (self, 0), ==, "#2 step 1 ranks 0,1");
}

static void
test_wrong_clock_is_borne_after_the_time_out (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  for (int capture = 0; capture < 2; capture++)
    {
      put (self, (Rank){ capture, 0, 2 });
      /* Its first capture seems to run with rank 0's second, but has other steps. */
      put (self, (Rank){ capture, 1, 2, .skew_ms = 1000 });
    }
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "#1 step 1 ranks 0,1; #2 step 11 ranks 0,1");
}

static void
test_hosts_with_several_clocks_make_one_capture (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  static const int skews_ms[] = { 0, 900, 0, 1000 };

  for (int rank = 0; rank < 4; rank++)
    put (self, (Rank){ 0, rank, 4, skews_ms[rank] });
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "#1 step 1 ranks 0-3");
}

static void
test_only_chosen_ranks_are_awaited (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (MspIdSet) ranks = msp_id_set_parse ("0,2", NULL);

  self->load.ranks = ranks;
  put (self, (Rank){ 0, 0, 128 });
  put (self, (Rank){ 0, 1, 128 });
  g_assert_cmpstr (after (self, SETTLE_S), ==, "");
  put (self, (Rank){ 0, 2, 128 });
  g_assert_cmpstr (after (self, 0), ==, "#1 step 1 ranks 0,2");
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "");
}

static void
test_same_name_may_hold_a_new_capture (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const expected[] = { "#1 step 1 ranks 0", "", "#2 step 11 ranks 0" };

  for (int i = 0; i < 3; i++)
    {
      g_autofree char *text = trace_text ((Rank){ i / 2, 0, 1 });
      g_autofree char *path = msp_test_write_file (self->dir, "rank0.pt.trace.json", text);

      g_assert_cmpint (utime (path, &(struct utimbuf){ 1000 + i, 1000 + i }), ==, 0);
      g_assert_cmpstr (after (self, TIMEOUT_S), ==, expected[i]);
    }
}

static void
test_linked_capture_counts_once (Scene *self, G_GNUC_UNUSED gconstpointer data)
{
  g_autofree char *run = g_build_filename (self->dir, "run", NULL);
  g_autofree char *latest = g_build_filename (self->dir, "latest", NULL);
  g_autofree char *other_host = g_build_filename (self->dir, "other-host", NULL);
  const char *elsewhere = msp_test_scratch_dir ();

  g_free (write_trace (run, (Rank){ 0, 0, 2 }));
  g_free (write_trace (elsewhere, (Rank){ 0, 1, 2 }));
  g_assert_true (symlink (run, latest) == 0 && symlink (elsewhere, other_host) == 0);
  g_assert_cmpstr (after (self, TIMEOUT_S), ==, "#1 step 1 ranks 0,1");
}

void
add_arrival_tests (void)
{
  static const struct {
    const char *name;
    void (*test) (Scene *, gconstpointer);
    const char *data;
  } tests[] = {
    { "folder-goes-through-its-stages", test_folder_goes_through_its_stages },
    { "unmarked-output-must-rest/torch", test_unmarked_output_must_rest, PT_0 },
    { "unmarked-output-must-rest/mindspore-2.7", test_unmarked_output_must_rest,
      "rank0_start1_stop3/host_100_20260101000000000_ascend_ms" },
    { "unmarked-output-must-rest/mindspore-2.4", test_unmarked_output_must_rest,
      "rank0_start1_stop3/profiler" },
    { "raw-capture-is-taken-up-once-parsed", test_raw_capture_is_taken_up_once_parsed },
    { "job-of-unknown-size-waits-for-writers", test_job_of_unknown_size_waits_for_writers },
    { "trace-being-written-is-awaited", test_trace_being_written_is_awaited },
    { "gzip-needs-its-ending", test_gzip_needs_its_ending },
    { "late-rank-joins-its-own-capture", test_late_rank_joins_its_own_capture },
    { "wrong-clock-is-borne-after-the-time-out", test_wrong_clock_is_borne_after_the_time_out },
    { "several-clocks-make-one-capture", test_hosts_with_several_clocks_make_one_capture },
    { "only-chosen-ranks-are-awaited", test_only_chosen_ranks_are_awaited },
    { "linked-capture-counts-once", test_linked_capture_counts_once },
    { "same-name-may-hold-a-new-capture", test_same_name_may_hold_a_new_capture },
  };

  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    {
      g_autofree char *path = g_strconcat ("/arrivals/", tests[i].name, NULL);

      g_test_add (path, Scene, tests[i].data, set_up, tests[i].test, tear_down);
    }
}
