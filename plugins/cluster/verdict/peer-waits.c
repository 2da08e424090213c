#include "peer-waits.h"

static void
place_waits (const Inquiry *inquiry, int32_t node, PeerWaits *waits, size_t *next)
{
  const Matching *matching = inquiry->matching;
  MspPeerWaitView view = msp_view_peer_waits (inquiry->run, inquiry->layout->nodes[node].profile);

  for (int32_t i = 0; i < view.count; i++)
    {
      int32_t number = matching->first_of_node[node] + view.collective[i];
      const Operation *op = &matching->operations[number];
      int32_t rank = layout_global_rank (inquiry->layout, op->group, view.peer_local_rank[i]);

      waits->items[next[number]++] = (PeerWait){
        .local_rank = view.peer_local_rank[i],
        .rank = rank != MSP_NULL_I32 ? rank : view.peer_rank[i],
        .offset_ns = op->start_ns != MSP_NULL_I64 ? view.start_ns[i] - op->start_ns : 0,
        .dur_ns = view.dur_ns[i],
      };
    }
}

PeerWaits
peer_waits_read (const Inquiry *inquiry)
{
  MspRun *run = inquiry->run;
  const Matching *matching = inquiry->matching;
  size_t count = (size_t)matching->operation_count;
  PeerWaits waits = { .first = MSP_NEW (run, size_t, count + 1) };
  size_t *next = MSP_NEW (run, size_t, count);

  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    {
      MspPeerWaitView view = msp_view_peer_waits (run, inquiry->layout->nodes[node].profile);

      for (int32_t i = 0; i < view.count; i++)
        waits.first[matching->first_of_node[node] + view.collective[i] + 1]++;
    }
  for (size_t i = 0; i < count; i++)
    {
      next[i] = waits.first[i];
      waits.first[i + 1] += waits.first[i];
    }
  waits.items = MSP_NEW (run, PeerWait, waits.first[count]);
  for (int32_t node = 0; node < inquiry->layout->node_count; node++)
    place_waits (inquiry, node, &waits, next);
  msp_free (run, next);
  return waits;
}
