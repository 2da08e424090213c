#include "sdk/sample/simulate/overlap.h"

typedef struct {
  int64_t time_ns;
  int computing; /* +1, -1 or 0 */
  int communicating;
} Edge;

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  int64_t left = ((const Edge *)a)->time_ns;
  int64_t right = ((const Edge *)b)->time_ns;

  return (left > right) - (left < right);
}

static GArray *
sorted_edges (const GArray *tasks)
{
  GArray *edges = g_array_sized_new (FALSE, FALSE, sizeof (Edge), 2 * tasks->len);

  SAMPLE_FOREACH (Task, task, tasks)
    {
      int computes = task->kind == TASK_KERNEL;
      int communicates = task_communicates (task);
      Edge pair[] = { { task->start_ns, computes, communicates },
                      { task->end_ns, -computes, -communicates } };

      if (task->kind != TASK_COPY)
        g_array_append_vals (edges, pair, 2);
    }
  g_array_sort (edges, compare_edges);
  return edges;
}

/* @newest is the lane's last slice, or -1. */
static void
extend_lane (GArray *slices, int *newest, OverlapSlice slice)
{
  if (*newest >= 0 && g_array_index (slices, OverlapSlice, *newest).end_ns == slice.start_ns)
    {
      g_array_index (slices, OverlapSlice, *newest).end_ns = slice.end_ns;
      return;
    }
  *newest = (int)slices->len;
  g_array_append_val (slices, slice);
}

GArray *
overlap_slices (const GArray *tasks)
{
  g_autoptr (GArray) edges = sorted_edges (tasks);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (OverlapSlice));
  int newest[N_LANES] = { -1, -1, -1, -1 };
  int computing = 0;
  int communicating = 0;

  for (guint i = 0; i + 1 < edges->len; i++)
    {
      const Edge *edge = &g_array_index (edges, Edge, i);
      bool active[N_LANES];

      computing += edge->computing;
      communicating += edge->communicating;
      active[LANE_COMPUTING] = computing > 0;
      active[LANE_COMMUNICATION] = communicating > 0;
      active[LANE_UNCOVERED] = communicating > 0 && computing == 0;
      active[LANE_FREE] = communicating == 0 && computing == 0;
      for (OverlapLane lane = 0; lane < N_LANES; lane++)
        if (active[lane] && edge[1].time_ns > edge->time_ns)
          extend_lane (slices, &newest[lane],
                       (OverlapSlice){ lane, edge->time_ns, edge[1].time_ns });
    }
  return slices;
}
