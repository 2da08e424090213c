/* Fills `peer_waits`. A collective's planes wait side by side, one for each peer, so the time
 * lost to a peer is its longest wait and never a sum. */
#include "core/model/resolve.h"

#include "core/model/row-map.h"
#include "core/model/sort.h"

/* A plane's latest tasks, two bits each, the newest lowest. */
enum {
  TASK_OTHER,
  TASK_RDMA_SEND,
  TASK_WAIT,
  TASK_BITS = 2,
  SEND_SEND = TASK_RDMA_SEND << 2 | TASK_RDMA_SEND,
  SEND_SEND_WAIT_SEND = SEND_SEND << 4 | TASK_WAIT << 2 | TASK_RDMA_SEND,
};

typedef struct {
  MspDraft *draft;
  MspRowMap *global_ranks; /* group and local rank -> member */
  MspRowMap *longest;      /* collective and peer -> wait */
  MspRowMap *payloads;     /* plane -> its latest send that followed a send */
  MspRowMap *completions;  /* plane -> its latest wait that did */
} WaitFinder;

static gboolean
joins_same_ranks (const MspDraft *draft, gint32 row, const MspCollectiveTaskRow *task)
{
  const MspCollectiveTaskRow *other = &draft->collective_tasks.rows[row];

  return (other->src_rank == task->src_rank && other->dst_rank == task->dst_rank)
         || (other->src_rank == task->dst_rank && other->dst_rank == task->src_rank);
}

/* After these, a wait is for the rank's own payload to arrive: that is transfer. But a send and a
 * wait for a new peer open the next round, in which that peer may be late. */
static gboolean
awaits_rdma_completion (const WaitFinder *finder, const MspCollectiveTaskRow *task, gint64 plane,
                        gint32 history)
{
  if (history != SEND_SEND_WAIT_SEND)
    return (history & 0xf) == SEND_SEND;
  return joins_same_ranks (finder->draft, msp_row_map_get (finder->payloads, plane), task)
         || joins_same_ranks (finder->draft, msp_row_map_get (finder->completions, plane), task);
}

static gint32
find_peer (const MspDraft *draft, const MspCollectiveTaskRow *task, gint32 group)
{
  gint32 own = group != MSP_NO_ROW ? draft->comm_groups.rows[group].local_rank : MSP_NULL_I32;

  if (task->src_rank == task->dst_rank)
    return MSP_NULL_I32;
  return own != MSP_NULL_I32 && task->dst_rank == own ? task->src_rank : task->dst_rank;
}

static void
keep_if_longest (WaitFinder *finder, const MspCollectiveTaskRow *task)
{
  MspDraft *draft = finder->draft;
  gint32 group = draft->collectives.rows[task->collective].comm_group;
  gint32 peer = find_peer (draft, task, group);

  if (peer < 0 || !msp_span_is_known (task->start_ns, task->dur_ns))
    return;

  gint32 row = msp_row_map_get (finder->longest, msp_pair_key (task->collective, peer));
  if (row == MSP_NO_ROW)
    {
      row = draft->peer_waits.count;
      msp_draft_add_to_peer_waits (draft);
      msp_row_map_set (finder->longest, msp_pair_key (task->collective, peer), row);
    }

  gint32 member = msp_row_map_get (finder->global_ranks, msp_pair_key (group, peer));
  if (task->dur_ns > draft->peer_waits.rows[row].dur_ns)
    draft->peer_waits.rows[row] = (MspPeerWaitRow){
      .start_ns = task->start_ns,
      .dur_ns = task->dur_ns,
      .collective = task->collective,
      .peer_local_rank = peer,
      .peer_rank =
          member != MSP_NO_ROW ? draft->group_members.rows[member].global_rank : MSP_NULL_I32,
    };
}

static MspRowMap *
index_members (const MspDraft *self)
{
  MspRowMap *members = msp_row_map_new ();

  for (gint32 i = 0; i < self->group_members.count; i++)
    {
      const MspGroupMemberRow *member = &self->group_members.rows[i];

      msp_row_map_set (members, msp_pair_key (member->comm_group, member->local_rank), i);
    }
  return members;
}

void
msp_resolve_waits (MspDraft *self)
{
  g_autoptr (MspRowMap) global_ranks = index_members (self);
  g_autoptr (MspRowMap) longest = msp_row_map_new ();
  g_autoptr (MspRowMap) histories = msp_row_map_new ();
  g_autoptr (MspRowMap) payloads = msp_row_map_new ();
  g_autoptr (MspRowMap) completions = msp_row_map_new ();
  WaitFinder finder = { self, global_ranks, longest, payloads, completions };
  MspTextId wait_name = msp_string_pool_find (self->strings, "Notify_Wait");
  MspTextId send_name = msp_string_pool_find (self->strings, "RDMASend");

  for (gint32 i = 0; i < self->collective_tasks.count; i++)
    {
      const MspCollectiveTaskRow *task = &self->collective_tasks.rows[i];

      if (task->collective == MSP_NO_ROW || task->name == MSP_NULL_TEXT)
        continue;

      gint64 plane = msp_pair_key (task->collective, task->plane);
      gint32 history = send_name != MSP_NULL_TEXT ? MAX (msp_row_map_get (histories, plane), 0) : 0;
      gint32 kind = task->name == send_name ? TASK_RDMA_SEND : TASK_OTHER;

      if (task->name == wait_name)
        kind = TASK_WAIT;
      if (kind == TASK_WAIT && !awaits_rdma_completion (&finder, task, plane, history))
        keep_if_longest (&finder, task);
      if (kind != TASK_OTHER && (history & 0x3) == TASK_RDMA_SEND)
        msp_row_map_set (kind == TASK_WAIT ? completions : payloads, plane, i);
      if (send_name != MSP_NULL_TEXT)
        msp_row_map_set (histories, plane, (history << TASK_BITS | kind) & 0xff);
    }
  msp_draft_sort (self, MSP_TABLE_PEER_WAITS);
}
