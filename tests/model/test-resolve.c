/* What the core derives, on drafts built row by row. Times are in nanoseconds. */
#include "core/base/threads.h"
#include "core/model/comm-names.h"
#include "core/model/groups.h"
#include "core/model/resolve.h"
#include "core/model/sort.h"

static gint32
add_event (MspDraft *draft, guint8 kind, gint64 thread, gint64 start_ns, gint64 dur_ns)
{
  MspHostEventRow *row = msp_draft_add_to_host_events (draft);

  row->kind = kind;
  row->thread = thread;
  row->start_ns = start_ns;
  row->dur_ns = dur_ns;
  return draft->host_events.count - 1;
}

static MspKernelRow *
add_kernel (MspDraft *draft, guint8 kind, gint64 start_ns, gint64 dur_ns)
{
  MspKernelRow *row = msp_draft_add_to_kernels (draft);

  row->kind = kind;
  row->start_ns = start_ns;
  row->dur_ns = dur_ns;
  return row;
}

static void
add_step_mark (MspDraft *draft, gint32 step, gint64 start_ns, gint64 dur_ns)
{
  gint32 row = add_event (draft, MSP_HOST_STEP, 1, start_ns, dur_ns);

  draft->host_events.rows[row].step = step;
}

static void
add_connected (MspDraft *draft, guint8 kind, gint64 thread, gint64 start_ns, gint64 connection_id)
{
  gint32 row = add_event (draft, kind, thread, start_ns, 5);

  draft->host_events.rows[row].connection_id = connection_id;
}

/* Returns the count of damage reports. */
static guint
resolve (MspDraft *draft, gint32 rank)
{
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();

  msp_draft_resolve (draft, &(MspResolveContext){ rank, "test", diagnostics });
  return msp_diagnostics_count (diagnostics, MSP_DIAGNOSTIC_DAMAGE);
}

static void
test_kernel_finds_its_op_through_the_queue (void)
{
  g_autoptr (MspDraft) draft = msp_draft_new ();

  add_step_mark (draft, 1, 0, 100);
  add_step_mark (draft, 2, 100, 100);
  add_event (draft, MSP_HOST_MODULE, 1, 70, 25);
  add_event (draft, MSP_HOST_OP, 1, 80, 10);
  add_connected (draft, MSP_HOST_ENQUEUE, 1, 82, 4);
  add_connected (draft, MSP_HOST_DEQUEUE, 2, 110, 4);
  add_connected (draft, MSP_HOST_RUNTIME, 2, 111, 9);
  add_kernel (draft, MSP_KERNEL_COMPUTE, 150, 20)->connection_id = 9;
  resolve (draft, 0);

  const MspKernelRow *kernel = &draft->kernels.rows[0];
  g_assert_cmpint (kernel->launch_ns, ==, 111);
  g_assert_cmpint (draft->host_events.rows[kernel->op].start_ns, ==, 80);
  g_assert_cmpint (draft->host_events.rows[kernel->module].start_ns, ==, 70);
  g_assert_cmpint (kernel->step, ==, 1);
  /* It ran during the next step, whose ledger therefore has it. */
  g_assert_cmpint (draft->steps.rows[0].ledger_compute_ns, ==, 0);
  g_assert_cmpint (draft->steps.rows[1].ledger_compute_ns, ==, 20);
}

static void
test_event_starting_at_an_end_is_no_child (void)
{
  g_autoptr (MspDraft) draft = msp_draft_new ();

  add_event (draft, MSP_HOST_OP, 1, 10, 5);
  add_event (draft, MSP_HOST_OP, 1, 0, 4);
  add_event (draft, MSP_HOST_OP, 1, 0, 10);
  add_event (draft, MSP_HOST_OP, 2, 11, 1);
  resolve (draft, 0);

  static const gint32 parents[] = { MSP_NO_ROW, 0, MSP_NO_ROW, MSP_NO_ROW };
  for (gsize i = 0; i < G_N_ELEMENTS (parents); i++)
    g_assert_cmpint (draft->host_events.rows[i].parent, ==, parents[i]);
}

static void
test_unfinished_event_is_unknown_and_reported (void)
{
  g_autoptr (MspDraft) draft = msp_draft_new ();

  add_event (draft, MSP_HOST_OP, 1, 0, G_MAXINT64 - 1);
  add_event (draft, MSP_HOST_OP, 1, 5, -1000);
  g_assert_cmpuint (resolve (draft, 0), ==, 1);
  g_assert_cmpint (draft->host_events.rows[0].dur_ns, ==, MSP_NULL_I64);
  g_assert_cmpint (draft->host_events.rows[1].parent, ==, MSP_NO_ROW);
}

static void
add_task (MspDraft *draft, const char *name, gint32 peer, gint64 start_ns, gint64 dur_ns)
{
  MspCollectiveTaskRow *task = msp_draft_add_to_collective_tasks (draft);

  *task = (MspCollectiveTaskRow){ .start_ns = start_ns,
                                  .dur_ns = dur_ns,
                                  .collective = 0,
                                  .name = msp_draft_intern (draft, name),
                                  .plane = peer,
                                  .src_rank = 0,
                                  .dst_rank = peer };
}

static MspDraft *
draft_with_waits (void)
{
  MspDraft *draft = msp_draft_new ();
  gint32 group = msp_draft_group_by_name (draft, "group_name_0");
  MspCollectiveRow *collective = msp_draft_add_to_collectives (draft);

  collective->kernel = 0;
  collective->comm_group = group;
  add_kernel (draft, MSP_KERNEL_COMMUNICATION, 0, 1000);
  add_task (draft, "Memcpy", 0, 0, 1);
  add_task (draft, "Notify_Wait", 1, 10, 300);
  add_task (draft, "Notify_Wait", 1, 400, 20);
  add_task (draft, "Notify_Wait", 2, 10, 100);
  add_task (draft, "RDMASend", 2, 200, 1);
  add_task (draft, "RDMASend", 2, 210, 1);
  add_task (draft, "Notify_Wait", 2, 220, 700);
  return draft;
}

static void
test_wait_is_each_peers_longest_without_rdma_completion (void)
{
  g_autoptr (MspDraft) draft = draft_with_waits ();

  resolve (draft, 0);
  g_assert_cmpint (draft->peer_waits.count, ==, 2);
  g_assert_cmpint (draft->peer_waits.rows[0].dur_ns, ==, 300);
  g_assert_cmpint (draft->peer_waits.rows[0].peer_rank, ==, 1);
  g_assert_cmpint (draft->peer_waits.rows[1].dur_ns, ==, 100);
  g_assert_cmpint (draft->steps.rows[0].ledger_wait_ns, ==, 300);
}

static void
test_wait_for_the_next_rdma_peer_is_no_completion (void)
{
  for (gint32 peer = 2; peer <= 3; peer++)
    {
      g_autoptr (MspDraft) draft = draft_with_waits ();

      add_task (draft, "RDMASend", peer, 920, 1);
      add_task (draft, "Notify_Wait", peer, 930, 60);
      for (gint32 i = 1; i <= 2; i++)
        draft->collective_tasks.rows[draft->collective_tasks.count - i].plane = 2;
      resolve (draft, 0);
      g_assert_cmpint (draft->steps.rows[0].ledger_wait_ns, ==, peer == 2 ? 300 : 360);
    }
}

static void
test_peers_of_one_group_among_several_stay_unknown (void)
{
  g_autoptr (MspDraft) draft = draft_with_waits ();

  msp_draft_group_by_name (draft, "group_name_1");
  resolve (draft, 0);
  g_assert_cmpint (draft->peer_waits.rows[0].peer_local_rank, ==, 1);
  g_assert_cmpint (draft->peer_waits.rows[0].peer_rank, ==, MSP_NULL_I32);
}

enum {
  STEP_NS = 200
};

/* Paints each instant with the kinds of work that run in it. */
static void
add_random_work (MspDraft *draft, GRand *random, guint8 *instants)
{
  for (int i = g_rand_int_range (random, 0, 12); i >= 0; i--)
    {
      guint8 kind = (guint8)(i == 0 ? MSP_KERNEL_COMPUTE : g_rand_int_range (random, 1, 4));
      gint32 start_ns = g_rand_int_range (random, 0, STEP_NS);
      gint32 dur_ns = g_rand_int_range (random, 0, 40);

      add_kernel (draft, kind, start_ns, dur_ns)->step = 1;
      for (gint32 time_ns = start_ns; time_ns < start_ns + dur_ns; time_ns++)
        instants[time_ns] |= 1 << kind;
    }
}

static gint64
count_instants (const guint8 *instants, gsize count, guint having, guint lacking)
{
  gint64 found = 0;

  for (gsize i = 0; i < count; i++)
    found += (instants[i] & having) == having && (instants[i] & lacking) == 0;
  return found;
}

static void
test_breakdown_and_ledger_equal_a_count_of_instants (void)
{
  const guint compute = 1 << MSP_KERNEL_COMPUTE;
  const guint comm = 1 << MSP_KERNEL_COMMUNICATION;
  const guint copy = 1 << MSP_KERNEL_COPY;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int round = 0; round < 300; round++)
    {
      g_autoptr (MspDraft) draft = msp_draft_new ();
      guint8 instants[2 * STEP_NS] = { 0 };

      add_step_mark (draft, 1, 0, STEP_NS);
      add_random_work (draft, random, instants);
      resolve (draft, 0);

      const MspStepRow *step = &draft->steps.rows[0];
      g_assert_cmpint (step->computing_ns, ==,
                       count_instants (instants, sizeof instants, compute, 0));
      g_assert_cmpint (step->overlapped_ns, ==,
                       count_instants (instants, sizeof instants, compute | comm, 0));
      g_assert_cmpint (step->uncovered_ns, ==,
                       count_instants (instants, sizeof instants, comm, compute));
      g_assert_cmpint (step->ledger_compute_ns, ==, count_instants (instants, STEP_NS, compute, 0));
      g_assert_cmpint (step->ledger_communication_ns, ==,
                       count_instants (instants, STEP_NS, comm, compute));
      g_assert_cmpint (step->ledger_copy_ns, ==,
                       count_instants (instants, STEP_NS, copy, compute | comm));
      g_assert_cmpint (step->ledger_idle_ns, ==,
                       count_instants (instants, STEP_NS, 0, compute | comm | copy));
    }
}

static void
test_sorting_moves_links_along (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (MspDraft) draft = msp_draft_new ();

  for (gint32 i = 0; i < 5000; i++)
    {
      gint64 start_ns = (gint64)g_rand_int_range (random, -500, 500) * (i % 2 ? 1 : 1000000007);

      add_event (draft, MSP_HOST_OP, i, i % 97 == 0 ? MSP_NULL_I64 : start_ns, i % 5);
      add_kernel (draft, MSP_KERNEL_COMPUTE, i, 1)->op = i;
    }
  msp_draft_sort (draft, MSP_TABLE_HOST_EVENTS);

  const MspHostEventRow *events = draft->host_events.rows;
  for (gint32 i = 0; i < 5000; i++)
    g_assert_cmpint (events[draft->kernels.rows[i].op].thread, ==, i);
  for (gint32 i = 1; i < 5000; i++)
    if (events[i].start_ns != MSP_NULL_I64)
      {
        g_assert_cmpint (events[i - 1].start_ns, !=, MSP_NULL_I64);
        g_assert_cmpint (events[i - 1].start_ns, <=, events[i].start_ns);
        g_assert_true (events[i - 1].start_ns < events[i].start_ns
                       || events[i - 1].dur_ns >= events[i].dur_ns);
      }
}

static void
test_names_of_groups_and_collectives (void)
{
  static const char *const types[][2] = {
    { "hcom_reduceScatter__691_4_1", "reducescatter" },
    { "hcom_batchSendRecv__128_3_1", "batchsendrecv" },
    { "ncclKernel_AllReduce_RING_LL_Sum_float(ncclDevComm*)", "allreduce" },
    { "gloo:all_gather", "allgather" },
    { "hcom_novel__1_2", "novel" },
  };
  g_autofree char *hash = msp_group_hash ("group_name_0");

  g_assert_cmpstr (hash, ==, "5862276093215481612");
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autofree char *type = msp_collective_type (types[i][0]);

      g_assert_cmpstr (type, ==, types[i][1]);
    }
}

/* Bursts with many ties, a few far outliers, and rows without a start. */
static gint64
draw_start_ns (GRand *rand)
{
  static const gint64 odd_ns[] = { MSP_NULL_I64, 0, -5, G_MAXINT64 - 1, G_MININT64 + 1 };
  gint32 choice = g_rand_int_range (rand, 0, 500);

  if (choice < (gint32)G_N_ELEMENTS (odd_ns))
    return odd_ns[choice];
  return (gint64)g_rand_int_range (rand, 1, 20) * 1000000007
         + g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 1, 24));
}

static gboolean
is_in_order (const MspHostEventRow *a, const MspHostEventRow *b)
{
  if (a->start_ns != b->start_ns)
    return b->start_ns == MSP_NULL_I64
           || (a->start_ns != MSP_NULL_I64 && a->start_ns < b->start_ns);
  if (a->start_ns != MSP_NULL_I64 && a->dur_ns != b->dur_ns)
    return a->dur_ns > b->dur_ns;
  return a->thread < b->thread;
}

/* Each row's thread is its first place, and its cause the row before it there. */
static void
test_a_shared_sort_is_stable_and_keeps_links (void)
{
  static const gint32 counts[] = { 2, 25, 33, 1000, 3 * MSP_SHARED_ROWS + 1 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  msp_cores_lend (3);
  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      g_autoptr (MspDraft) draft = msp_draft_new ();

      for (gint32 row = 0; row < counts[i]; row++)
        {
          add_event (draft, MSP_HOST_OP, row, draw_start_ns (rand), g_rand_int_range (rand, 0, 3));
          draft->host_events.rows[row].cause = MAX (row - 1, 0);
        }
      msp_draft_sort (draft, MSP_TABLE_HOST_EVENTS);

      const MspHostEventRow *rows = draft->host_events.rows;
      for (gint32 row = 0; row < counts[i]; row++)
        {
          g_assert_true (row == 0 || is_in_order (&rows[row - 1], &rows[row]));
          g_assert_cmpint (rows[rows[row].cause].thread, ==, MAX (rows[row].thread - 1, 0));

          gint64 time_ns = draw_start_ns (rand);
          gint32 hint = g_rand_int_range (rand, 0, counts[i] + 1);
          g_assert_cmpint (msp_draft_seek_near (draft, MSP_TABLE_HOST_EVENTS, time_ns, &hint), ==,
                           msp_draft_seek (draft, MSP_TABLE_HOST_EVENTS, time_ns));
        }
    }
  msp_cores_reclaim (3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/resolve/kernel-finds-its-op-through-the-queue",
                   test_kernel_finds_its_op_through_the_queue);
  g_test_add_func ("/resolve/event-starting-at-an-end-is-no-child",
                   test_event_starting_at_an_end_is_no_child);
  g_test_add_func ("/resolve/unfinished-event-is-unknown-and-reported",
                   test_unfinished_event_is_unknown_and_reported);
  g_test_add_func ("/resolve/wait-is-each-peers-longest-without-rdma-completion",
                   test_wait_is_each_peers_longest_without_rdma_completion);
  g_test_add_func ("/resolve/wait-for-the-next-rdma-peer-is-no-completion",
                   test_wait_for_the_next_rdma_peer_is_no_completion);
  g_test_add_func ("/resolve/peers-of-one-group-among-several-stay-unknown",
                   test_peers_of_one_group_among_several_stay_unknown);
  g_test_add_func ("/resolve/breakdown-and-ledger-equal-a-count-of-instants",
                   test_breakdown_and_ledger_equal_a_count_of_instants);
  g_test_add_func ("/resolve/sorting-moves-links-along", test_sorting_moves_links_along);
  g_test_add_func ("/resolve/a-shared-sort-is-stable-and-keeps-links",
                   test_a_shared_sort_is_stable_and_keeps_links);
  g_test_add_func ("/resolve/names-of-groups-and-collectives",
                   test_names_of_groups_and_collectives);
  return g_test_run ();
}
