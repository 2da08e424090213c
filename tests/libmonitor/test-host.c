/* The library without MSPTI: its own markers, its limits, threads and forks. */
#include "sdk/monitor/markers.h"
#include "tests/libmonitor/helpers.h"

#include <string.h>
#include <unistd.h>

#define RANGES_PER_THREAD 5000

static void
start_markers (guint64 buffer_bytes)
{
  assert_ok (mspmon_start ("Marker", OPTIONS (.mspti_path = "", .buffer_bytes = buffer_bytes)));
}

static int
keep (const MspmonRecord *record, void *records)
{
  g_array_append_vals (records, record, 1);
  return 0;
}

static gpointer
end_range (gpointer id)
{
  mspmon_range_end (*(uint64_t *)id);
  return NULL;
}

static void
test_ranges_and_instants (void)
{
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (MspmonRecord));
  gint64 before_ns = g_get_real_time () * 1000;

  g_assert_cmpuint (mspmon_range_start ("too early", NULL), ==, 0);
  start_markers (0);
  uint64_t step = mspmon_range_start ("step 1", "train");
  uint64_t unfinished = mspmon_range_start ("unfinished", NULL);
  mspmon_mark ("saved", NULL);
  g_thread_join (g_thread_new ("other", end_range, &step));
  mspmon_range_end (step);
  mspmon_range_end (0);
  assert_ok (mspmon_stop ());
  mspmon_mark ("too late", NULL);

  g_autofree char *text = describe_records ();
  g_assert_true (g_pattern_match_simple ("1 saved|default||| *+0 #*\n1 step 1|train||| *", text));
  assert_ok (mspmon_read (keep, records));
  g_assert_cmpuint (records->len, ==, 2);
  const MspmonRecord *range = &g_array_index (records, MspmonRecord, 1);
  g_assert_cmpuint (range->id, ==, step);
  g_assert_cmpint (range->start_ns, >=, before_ns);
  g_assert_cmpint (range->end_ns, >=, g_array_index (records, MspmonRecord, 0).start_ns);
  g_assert_cmpint (range->thread_id, ==, getpid ());
  g_assert_cmpint (range->device_id, ==, -1);

  start_markers (0);
  mspmon_range_end (unfinished);
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (counts_now ().held, ==, 0);
}

static int
stop_from_visitor (const MspmonRecord *record, void *count)
{
  assert_fails (mspmon_stop (), MSPMON_ERROR_STATE, "visitor");
  mspmon_mark (record->name, NULL);
  return ++*(int *)count;
}

static void
test_misuse_is_explained (void)
{
  g_autofree char *long_path = g_strnfill (200, 'x');
  int visit_count = 0;

  assert_fails (mspmon_start (NULL, NULL), MSPMON_ERROR_ARGUMENT, "no kind");
  assert_fails (mspmon_start ("Marker, Hccl", NULL), MSPMON_ERROR_ARGUMENT, "'Hccl'");
  assert_fails (mspmon_start ("Marker", &(MspmonOptions){ 0 }), MSPMON_ERROR_ARGUMENT,
                "struct_size");
  assert_fails (mspmon_start ("Marker", OPTIONS (.buffer_bytes = 9)), MSPMON_ERROR_ARGUMENT,
                "at least");
  assert_fails (mspmon_start ("Marker", OPTIONS (.buffer_bytes = G_MAXINT64)), MSPMON_ERROR_SYSTEM,
                "no memory");
  assert_fails (mspmon_start ("Marker", OPTIONS (.has_rank = 1, .rank = -2)), MSPMON_ERROR_ARGUMENT,
                "rank");
  assert_fails (mspmon_start ("Marker", OPTIONS (.socket_path = long_path)), MSPMON_ERROR_ARGUMENT,
                "107");
  assert_fails (mspmon_read (NULL, NULL), MSPMON_ERROR_ARGUMENT, "visitor");
  assert_fails (mspmon_save (NULL), MSPMON_ERROR_ARGUMENT, "path");
  assert_fails (mspmon_get_counts (&(MspmonCounts){ 0 }), MSPMON_ERROR_ARGUMENT, "struct_size");

  start_markers (0);
  mspmon_mark (NULL, NULL);
  mspmon_mark ("second", NULL);
  assert_fails (mspmon_start ("Marker", NULL), MSPMON_ERROR_STATE, "running");
  assert_ok (mspmon_read (stop_from_visitor, &visit_count));
  g_assert_cmpint (visit_count, ==, 1);
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (counts_now ().held, ==, 3);
}

static void
test_structs_of_a_newer_header (void)
{
  struct {
    MspmonOptions known;
    uint64_t added;
  } options = { { .struct_size = sizeof options }, 1 };
  struct {
    MspmonCounts known;
    uint64_t added;
  } counts = { { .struct_size = sizeof counts }, 1 };

  assert_fails (mspmon_start ("Marker", &options.known), MSPMON_ERROR_ARGUMENT, "newer");
  options.added = 0;
  assert_ok (mspmon_start ("Marker", &options.known));
  assert_ok (mspmon_stop ());
  assert_ok (mspmon_get_counts (&counts.known));
  g_assert_cmpuint (counts.added, ==, 0);
}

static void
test_texts_are_made_valid (void)
{
  g_autoptr (GString) name = g_string_new ("a\xff\xc0\x80\xed\xa0\x80z");

  while (name->len < 3000)
    g_string_append (name, "步");
  start_markers (0);
  mspmon_mark (name->str, "cut\xe6\xad");
  assert_ok (mspmon_stop ());

  g_autofree char *text = describe_records ();
  g_assert_true (g_utf8_validate (text, -1, NULL));
  g_assert_true (g_str_has_prefix (text, "1 a??????z步"));
  g_assert_nonnull (strstr (text, "步|cut??|"));
  g_assert_cmpuint (strcspn (text + 2, "|"), ==, 1022);
}

static gpointer
record_ranges (gpointer unused)
{
  for (int i = 0; i < RANGES_PER_THREAD; i++)
    mspmon_range_end (mspmon_range_start ("work", NULL));
  return unused;
}

static void
test_threads_lose_only_what_is_counted (void)
{
  for (guint64 buffer_bytes = 0; buffer_bytes <= 20001; buffer_bytes += 20001)
    {
      g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (MspmonRecord));

      start_markers (buffer_bytes);
      run_on_four_threads (record_ranges);
      assert_ok (mspmon_stop ());
      assert_ok (mspmon_read (keep, records));
      g_assert_cmpuint (records->len, ==, counts_now ().held);
      g_assert_cmpuint (records->len + counts_now ().dropped, ==, (guint64)4 * RANGES_PER_THREAD);
      g_assert_cmpint (counts_now ().dropped > 0, ==, buffer_bytes > 0);
    }
}

static void
test_open_ranges_are_bounded (void)
{
  start_markers (0);
  uint64_t oldest = mspmon_range_start ("oldest", NULL);
  uint64_t second = mspmon_range_start ("second", NULL);
  for (int i = 1; i < MSPMON_MAX_OPEN_MARKERS; i++)
    mspmon_range_start ("never ended", NULL);
  mspmon_range_end (oldest);
  mspmon_range_end (second);
  assert_ok (mspmon_stop ());

  g_autofree char *text = describe_records ();
  g_assert_true (g_str_has_prefix (text, "1 second|"));
  g_assert_cmpuint (counts_now ().held, ==, 1);
  g_assert_cmpuint (counts_now ().dropped, ==, 1);
}

static int
check_is_this_process (const MspmonRecord *record, void *count)
{
  g_assert_cmpint (record->process_id, ==, getpid ());
  g_assert_cmpint (record->thread_id, ==, getpid ());
  ++*(int *)count;
  return 0;
}

static void
be_a_worker (void)
{
  int count = 0;

  g_assert_cmpuint (mspmon_range_start ("load", NULL), ==, 0);
  g_assert_cmpuint (counts_now ().held, ==, 0);
  assert_fails (mspmon_read (check_is_this_process, &count), MSPMON_ERROR_STATE,
                "not been started");
  assert_ok (mspmon_stop ());
  start_markers (0);
  mspmon_mark ("loaded", NULL);
  assert_ok (mspmon_read (check_is_this_process, &count));
  g_assert_cmpint (count, ==, 1);
}

static int
fork_a_worker (const MspmonRecord *record, void *unused)
{
  (void)unused;
  run_in_child (be_a_worker);
  return record != NULL;
}

static gpointer
record_until (gpointer is_done)
{
  while (!g_atomic_int_get ((int *)is_done))
    mspmon_mark ("busy", NULL);
  return NULL;
}

/* Forks while another thread is likely to hold the recording locks, and this one holds the third.
 */
static void
test_fork_gives_a_fresh_monitor (void)
{
  int is_done = FALSE;

  start_markers (0);
  mspmon_mark ("first", NULL);
  GThread *busy = g_thread_new ("busy", record_until, &is_done);
  for (int i = 0; i < 8; i++)
    assert_ok (mspmon_read (fork_a_worker, NULL));
  g_atomic_int_set (&is_done, TRUE);
  g_thread_join (busy);
  g_assert_cmpuint (mspmon_range_start ("still running", NULL), !=, 0);
  assert_ok (mspmon_stop ());
}

void
add_host_tests (void)
{
  g_test_add_func ("/host/ranges-and-instants", test_ranges_and_instants);
  g_test_add_func ("/host/misuse-is-explained", test_misuse_is_explained);
  g_test_add_func ("/host/structs-of-a-newer-header", test_structs_of_a_newer_header);
  g_test_add_func ("/host/texts-are-made-valid", test_texts_are_made_valid);
  g_test_add_func ("/host/threads-lose-only-what-is-counted",
                   test_threads_lose_only_what_is_counted);
  g_test_add_func ("/host/open-ranges-are-bounded", test_open_ranges_are_bounded);
  g_test_add_func ("/host/fork-gives-a-fresh-monitor", test_fork_gives_a_fresh_monitor);
}
