/* The host's rules on PyTorch traces of GPU and CPU jobs. */
#include "expect.h"

#include "tests/support/support.h"

#define FETCH "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"

static void
add_event (GString *trace, const char *category, const char *name, int start_us, int dur_us,
           int correlation)
{
  gboolean is_on_device = g_str_equal (category, "kernel") || g_str_equal (category, "gpu_memcpy");

  g_string_append_printf (trace,
                          "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":7,"
                          "\"ts\":%d,\"dur\":%d,\"args\":{\"correlation\":%d%s}}",
                          trace->len > 0 ? "," : "", category, name, is_on_device ? 0 : 100,
                          1000000 + start_us, dur_us, correlation,
                          is_on_device ? ",\"device\":0,\"stream\":7" : "");
}

static GString *
trace_new (void)
{
  GString *trace = g_string_new (NULL);

  add_event (trace, "user_annotation", "ProfilerStep#1", 0, 100000, 0);
  return trace;
}

static MspTestRun *
advise_on_trace (const GString *events)
{
  g_autofree char *text =
      g_strdup_printf ("{\"schemaVersion\":1,\"traceEvents\":[%s]}", events->str);
  g_autofree char *path = msp_test_write_file (msp_test_scratch_dir (), "a.pt.trace.json", text);

  return msp_test_run ("--plugins", "advisor", "--format", "json", path, NULL);
}

/* Ten gaps of @gap_us, and nothing of the host. */
static MspTestRun *
advise_on_unseen_gaps (int gap_us)
{
  g_autoptr (GString) trace = trace_new ();

  for (int i = 0; i < 10; i++)
    add_event (trace, "kernel", "mul", i * 10000, 10000 - gap_us, i + 1);
  return advise_on_trace (trace);
}

static void
test_long_unseen_gaps_are_not_launches (void)
{
  g_autoptr (MspTestRun) brief = advise_on_unseen_gaps (900);
  g_autoptr (MspTestRun) run = advise_on_unseen_gaps (3000);

  assert_us (recoverable_us (expect_finding (brief, "launch-bound")), 9000);
  expect_silence (brief, "host-stall", "clear");
  assert_us (recoverable_us (expect_finding (run, "host-stall")), 30000);
  expect_silence (run, "launch-bound", "clear");
  g_assert_true (remedy_mentions (expect_finding (run, "overall-summary"), "does not show why"));
}

static void
test_launch_of_unknown_time_does_not_clear_the_host (void)
{
  g_autoptr (GString) trace = trace_new ();

  add_event (trace, "cuda_runtime", "cudaLaunchKernel", 0, 5, 1);
  add_event (trace, "kernel", "first", 10, 1000, 1);
  g_string_append (trace, ",{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\","
                          "\"pid\":100,\"tid\":7,\"ts\":5000000000000000,\"dur\":5,"
                          "\"args\":{\"correlation\":2}}");
  add_event (trace, "kernel", "second", 90000, 1000, 2);

  g_autoptr (MspTestRun) run = advise_on_trace (trace);

  g_assert_nonnull (msp_test_diagnostic (run, "model.impossible-time"));
  assert_us (ledger_us (run, 0, "idle_queued_us"), 0);
}

static void
test_capture_without_steps_says_so (void)
{
  g_autoptr (GString) unmarked = g_string_new (NULL);
  g_autoptr (GString) marked = trace_new ();

  for (GString **trace = (GString *[]){ unmarked, marked, NULL }; *trace != NULL; trace++)
    {
      add_event (*trace, "kernel", "first", 0, 1000, 1);
      add_event (*trace, "kernel", "second", 99000, 1000, 2);

      g_autoptr (MspTestRun) run = advise_on_trace (*trace);
      g_assert_cmpint (remedy_mentions (expect_finding (run, "host-stall"), "whole capture"), ==,
                       *trace == unmarked);
    }
}

static void
test_cpu_trace_has_a_ledger (void)
{
  g_autoptr (GString) trace = trace_new ();

  add_event (trace, "user_annotation", FETCH, 0, 30000, 0);
  add_event (trace, "cpu_op", "aten::stack", 1000, 20000, 0);
  add_event (trace, "cpu_op", "aten::linear", 30000, 50000, 0);
  add_event (trace, "cpu_op", "aten::addmm", 31000, 45000, 0);
  add_event (trace, "user_annotation", "gloo:all_reduce", 80000, 15000, 0);

  g_autoptr (MspTestRun) run = advise_on_trace (trace);
  JsonObject *operators = msp_test_table (run, "advisor", "cpu_operators");

  g_assert_true (remedy_mentions (expect_finding (run, "overall-summary"), "aten::addmm"));
  assert_us (ledger_us (run, 0, "compute_us"), 50000);
  assert_us (ledger_us (run, 0, "transfer_us"), 15000);
  assert_us (cell_number (operators, 1, "self_us"), 5000);
  assert_us (recoverable_us (expect_finding (run, "slow-dataloader")), 30000);
  expect_silence (run, "memory-ops", "not-applicable");
  expect_silence (run, "op-dispatch", "not-applicable");
}

/* Each layer gathers for 300 us, of which compute covers 100. */
static MspTestRun *
advise_on_batch_norms (int count, int copy_us)
{
  g_autoptr (GString) trace = trace_new ();

  for (int i = 0; i < count; i++)
    {
      add_event (trace, "cpu_op", "SyncBatchNorm", i * 1000, 100, 0);
      add_event (trace, "cpu_op", "c10d::allgather_", i * 1000 + 10, 50, 0);
      add_event (trace, "cuda_runtime", "cudaLaunchKernel", i * 1000 + 20, 5, i + 1);
      add_event (trace, "kernel", "ncclKernel_AllGather", i * 1000 + 100, 300, i + 1);
      add_event (trace, "kernel", "gemm", i * 1000 + 300, 500, 1000 + i);
    }
  add_event (trace, "kernel", "ncclKernel_AllReduce", 50000, 9000, 2000);
  add_event (trace, "gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 60000, copy_us, 2001);
  return advise_on_trace (trace);
}

static void
test_sync_batchnorm_and_copies (void)
{
  g_autoptr (MspTestRun) run = advise_on_batch_norms (20, 3000);
  g_autoptr (MspTestRun) just_short = advise_on_batch_norms (19, 2999);

  assert_us (recoverable_us (expect_finding (run, "sync-batchnorm")), 20 * 200);
  assert_us (recoverable_us (expect_finding (run, "exposed-copies")), 3000);
  expect_silence (just_short, "sync-batchnorm", "clear");
  expect_silence (just_short, "exposed-copies", "clear");
  expect_silence (run, "env-vars", "not-applicable");
}

/* Six steps of 100 ms; those in @stalled_steps, a bit each, begin with 40 ms in a copy call. */
static MspTestRun *
advise_on_stalled_steps (guint stalled_steps)
{
  g_autoptr (GString) trace = g_string_new (NULL);

  for (int i = 0; i < 6; i++)
    {
      g_autofree char *mark = g_strdup_printf ("ProfilerStep#%d", i + 1);
      int stall_us = (stalled_steps & 1u << i) != 0 ? 40000 : 0;

      add_event (trace, "user_annotation", mark, i * 100000, 100000, 0);
      add_event (trace, "cuda_runtime", "cudaMemcpyAsync", i * 100000, stall_us, 100 + i);
      add_event (trace, "cuda_runtime", "cudaLaunchKernel", i * 100000 + stall_us, 5, i + 1);
      add_event (trace, "kernel", "gemm", i * 100000 + stall_us + 10, 99990 - stall_us, i + 1);
    }
  return advise_on_trace (trace);
}

static void
test_single_stall_is_told_from_a_habit (void)
{
  g_autoptr (MspTestRun) at_start = advise_on_stalled_steps (1);
  g_autoptr (MspTestRun) once = advise_on_stalled_steps (1 << 3);
  g_autoptr (MspTestRun) always = advise_on_stalled_steps (0x3f);
  JsonObject *start_up = expect_finding (at_start, "host-stall");

  g_assert_true (json_object_get_null_member (start_up, "recoverable_us"));
  g_assert_cmpstr (json_object_get_string_member (start_up, "severity"), ==, "info");
  g_assert_false (remedy_mentions (start_up, "pinned"));
  g_assert_true (remedy_mentions (expect_finding (once, "host-stall"), "once in 6 steps"));
  g_assert_false (remedy_mentions (expect_finding (always, "host-stall"), "once in"));
  assert_us (recoverable_us (expect_finding (always, "host-stall")), 40010);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kineto/long-unseen-gaps-are-not-launches",
                   test_long_unseen_gaps_are_not_launches);
  g_test_add_func ("/kineto/launch-of-unknown-time-does-not-clear-the-host",
                   test_launch_of_unknown_time_does_not_clear_the_host);
  g_test_add_func ("/kineto/capture-without-steps-says-so", test_capture_without_steps_says_so);
  g_test_add_func ("/kineto/cpu-trace-has-a-ledger", test_cpu_trace_has_a_ledger);
  g_test_add_func ("/kineto/sync-batchnorm-and-copies", test_sync_batchnorm_and_copies);
  g_test_add_func ("/kineto/single-stall-is-told-from-a-habit",
                   test_single_stall_is_told_from_a_habit);
  return g_test_run ();
}
