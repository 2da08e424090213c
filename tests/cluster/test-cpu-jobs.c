/* Jobs without a device: two ranks that train on CPUs and reduce their gradients with gloo. */
#include "verdicts.h"

#include "tests/support/support.h"

#include <string.h>

enum {
  STEPS = 4,
  LOAD_US = 2000,
  PASS_US = 40000, /* forward and backward, up to the first gradient bucket */
  TAIL_US = 20000, /* the rest of backward, beside which that bucket is reduced */
  TRANSFER_US = 3000,
  DELAY_US = 30000,
};

/* What each step of rank 1 takes longer for. */
typedef struct {
  int load_us;
  int pass_us;
  int python_us;
  const char *cause;
  const char *title;
  int linger_us;        /* gloo closes its last record this long after the rank went on */
  gboolean takes_turns; /* rank 0 is the late one in even steps */
  int shared_load_us;   /* both ranks load this much longer */
} Delay;

static void
add_event (GString *trace, const char *name, int thread, int start_us, int end_us)
{
  g_string_append_printf (
      trace,
      ",{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d}",
      g_str_has_prefix (name, "aten::") ? "cpu_op" : "user_annotation", name, thread, start_us,
      end_us - start_us);
}

/* Returns the step's end. */
static int
add_step (GString *trace, int step, int start_us, const Delay *own, const Delay *longest)
{
  g_autofree char *name = g_strdup_printf ("ProfilerStep#%d", step);
  int loaded_us = start_us + LOAD_US + longest->shared_load_us + own->load_us;
  int bucket_us = loaded_us + own->python_us + PASS_US + own->pass_us;
  int last_bucket_us = start_us + LOAD_US + longest->shared_load_us + PASS_US + longest->load_us
                       + longest->pass_us + longest->python_us;
  int reduced_us = last_bucket_us + TAIL_US + TRANSFER_US;

  add_event (trace, name, 1, start_us, reduced_us + 1000);
  add_event (trace, "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 1, start_us,
             loaded_us);
  add_event (trace, "aten::stack", 1, start_us + 10, loaded_us - 10);
  add_event (trace, "aten::addmm", 1, loaded_us + own->python_us, bucket_us);
  add_event (trace, "gloo:all_reduce", 2, bucket_us, last_bucket_us + TRANSFER_US);
  add_event (trace, "aten::mm", 1, bucket_us, bucket_us + TAIL_US);
  add_event (trace, "gloo:all_reduce", 3, bucket_us + TAIL_US, reduced_us + longest->linger_us);
  add_event (trace, "aten::add_", 1, reduced_us, reduced_us + 1000);
  return reduced_us + 1000;
}

static MspTestRun *
analyze (const Delay *delay)
{
  const char *dir = msp_test_scratch_dir ();

  for (int rank = 0; rank < 2; rank++)
    {
      g_autofree char *path = g_strdup_printf ("%s/rank%d.pt.trace.json", dir, rank);
      g_autoptr (GString) trace = g_string_new (NULL);

      g_string_printf (
          trace,
          "{\"schemaVersion\":1,\"distributedInfo\":{\"backend\":\"gloo\",\"rank\":%d,"
          "\"world_size\":2},\"traceEvents\":[{\"ph\":\"M\",\"name\":\"process_name\"}",
          rank);
      for (int step = 1, time_us = 1000000; step <= STEPS; step++)
        time_us =
            add_step (trace, step, time_us,
                      rank == (delay->takes_turns ? step % 2 : 1) ? delay : &(Delay){ 0 }, delay);
      g_string_append (trace, "]}");
      g_assert_true (g_file_set_contents (path, trace->str, -1, NULL));
    }
  return msp_test_run ("--plugins", "advisor", "--format", "json", dir, NULL);
}

static void
test_slowed_rank_is_named (gconstpointer data)
{
  const Delay *delay = data;
  g_autoptr (MspTestRun) run = analyze (delay);
  JsonObject *finding = finding_at (run, 0);

  g_assert_nonnull (finding);
  g_assert_cmpfloat (evidence_number (finding, "late_rank"), ==, 1);
  g_assert_cmpstr (evidence_text (finding, "cause"), ==, delay->cause);
  g_assert_cmpstr (evidence_text (finding, "pattern"), ==, "steady");
  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), DELAY_US, DELAY_US * 0.02);
  g_assert_nonnull (strstr (json_object_get_string_member (finding, "title"), delay->title));
  g_assert_null (strstr (json_object_get_string_member (finding, "remedy"), "kernel"));
}

static void
test_even_ranks_are_not_blamed (void)
{
  g_autoptr (MspTestRun) run = analyze (&(Delay){ 0 });

  g_assert_cmpfloat (sum_rows (run, "operations", "matched", 0, -1), ==, 2 * STEPS);
  g_assert_null (msp_test_finding (run, "cluster.late-rank"));
}

static void
test_jitter_is_not_blamed (void)
{
  g_autoptr (MspTestRun) run = analyze (&(Delay){ .pass_us = 6000, .takes_turns = TRUE });

  g_assert_null (msp_test_finding (run, "cluster.late-rank"));
}

static void
test_turns_do_not_limit_shared_gains (void)
{
  g_autoptr (MspTestRun) run = analyze (
      &(Delay){ .pass_us = 3 * DELAY_US, .takes_turns = TRUE, .shared_load_us = 5 * DELAY_US });

  g_assert_cmpstr (evidence_text (msp_test_finding (run, "cluster.late-rank"), "pattern"), ==,
                   "changing");
  g_assert_cmpfloat (recoverable_us (msp_test_finding (run, "advisor.slow-dataloader")), >,
                     4 * DELAY_US);
}

int
main (int argc, char **argv)
{
  static const Delay delays[] = {
    { .pass_us = DELAY_US, .cause = "compute", .title = "computes 30.000 ms longer" },
    { .load_us = DELAY_US, .cause = "data-loading", .title = "than other ranks loading data" },
    { .python_us = DELAY_US, .cause = "host", .title = "outside operators and communication" },
  };

  static const Delay lingering = {
    .pass_us = DELAY_US, .cause = "compute", .title = "computes", .linger_us = 800
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (delays); i++)
    {
      g_autofree char *name = g_strconcat ("/cpu/slowed-rank-is-named/", delays[i].cause, NULL);

      g_test_add_data_func (name, &delays[i], test_slowed_rank_is_named);
    }
  g_test_add_func ("/cpu/even-ranks-are-not-blamed", test_even_ranks_are_not_blamed);
  g_test_add_data_func ("/cpu/record-outlasts-the-wait", &lingering, test_slowed_rank_is_named);
  g_test_add_func ("/cpu/jitter-is-not-blamed", test_jitter_is_not_blamed);
  g_test_add_func ("/cpu/turns-do-not-limit-shared-gains", test_turns_do_not_limit_shared_gains);
  return g_test_run ();
}
