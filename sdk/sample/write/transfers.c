#include "sdk/sample/write/transfers.h"

#include <string.h>

enum {
  LARGE_HCCS_BYTES = 32000000,
  LARGE_RDMA_BYTES = 500000
};

static void
add_transfer (LinkTotal *total, const PlaneTask *task, int64_t large_bytes)
{
  guint i = 0;

  if (total->packets == NULL)
    total->packets = g_array_new (FALSE, TRUE, sizeof (Packets));
  while (i < total->packets->len && g_array_index (total->packets, Packets, i).bytes != task->bytes)
    i++;
  g_array_set_size (total->packets, MAX (total->packets->len, i + 1));

  Packets *packets = &g_array_index (total->packets, Packets, i);
  *packets = (Packets){ task->bytes, packets->count + 1, packets->total_ns + task->transit_ns };
  total->bytes += task->bytes;
  total->transit_ns += task->transit_ns;
  total->count++;
  total->large_count += task->bytes > large_bytes;
}

void
op_total_add (OpTotal *self, const Recording *recording, const Task *op)
{
  bool has_moved = false;

  self->elapsed_ns += op->end_ns - op->start_ns;
  for (guint i = 0; i < op->n_plane_tasks; i++)
    {
      const PlaneTask *task = plane_tasks_of (recording, op) + i;
      bool moves = task->transit_ns > 0 && task->link != LINK_ON_CHIP;

      if (moves && task->link == LINK_HCCS)
        add_transfer (&self->hccs, task, LARGE_HCCS_BYTES);
      else if (moves)
        add_transfer (&self->rdma, task, LARGE_RDMA_BYTES);
      if (task->plane != 0)
        continue;
      has_moved |= moves;
      self->transit_ns += moves ? task->transit_ns : 0;
      if (task->kind == PLANE_NOTIFY_WAIT)
        {
          self->wait_ns += task->end_ns - task->start_ns;
          self->synchronization_ns += has_moved ? 0 : task->end_ns - task->start_ns;
        }
    }
}

void
op_total_clear (OpTotal *self)
{
  g_clear_pointer (&self->hccs.packets, g_array_unref);
  g_clear_pointer (&self->rdma.packets, g_array_unref);
}

/* One cell for each peer of @op. */
static void
add_link_uses (GArray *uses, const Recording *recording, const Task *op)
{
  guint first = uses->len;

  for (guint i = 0; i < op->n_plane_tasks; i++)
    {
      const PlaneTask *task = plane_tasks_of (recording, op) + i;
      MatrixCell fresh = { .op = op, .peer = task->peer, .link = task->link };
      guint use = first;

      if (task->transit_ns == 0)
        continue;
      while (use < uses->len && g_array_index (uses, MatrixCell, use).peer != task->peer)
        use++;
      if (use == uses->len)
        g_array_append_val (uses, fresh);
      g_array_index (uses, MatrixCell, use).bytes += task->bytes;
      g_array_index (uses, MatrixCell, use).transit_ns += task->transit_ns;
    }
}

static int
compare_kinds (const MatrixCell *a, const MatrixCell *b)
{
  int by_group = group_of (a->op)->number - group_of (b->op)->number;

  return by_group != 0 ? by_group : (int)a->op->kind - (int)b->op->kind;
}

static int
compare_links (const MatrixCell *a, const MatrixCell *b)
{
  return compare_kinds (a, b) != 0 ? compare_kinds (a, b) : a->peer - b->peer;
}

static int
compare_uses (gconstpointer left, gconstpointer right)
{
  const MatrixCell *a = left;
  const MatrixCell *b = right;
  double faster =
      gigabytes_per_s (a->bytes, a->transit_ns) - gigabytes_per_s (b->bytes, b->transit_ns);

  return compare_links (a, b) != 0 ? compare_links (a, b) : (faster < 0) - (faster > 0);
}

static int
compare_keys (gconstpointer left, gconstpointer right)
{
  const MatrixCell *a = left;
  const MatrixCell *b = right;

  return compare_kinds (a, b) != 0 ? compare_kinds (a, b) : strcmp (a->which, b->which);
}

/* @uses are those of one link, fastest first. */
static void
summarize_link (GArray *cells, const MatrixCell *uses, int count)
{
  const struct {
    const char *which;
    int index;
  } picks[] = { { "top1", 0 },
                { "middle", count / 2 },
                { "bottom1", count - 1 },
                { "bottom2", count - 2 },
                { "bottom3", count - 3 } };
  MatrixCell total = { "total", uses->op, uses->peer, uses->link };

  for (size_t i = 0; i < G_N_ELEMENTS (picks) && picks[i].index >= 0; i++)
    {
      MatrixCell cell = uses[picks[i].index];

      cell.which = picks[i].which;
      g_array_append_val (cells, cell);
    }
  for (int i = 0; i < count; i++)
    {
      total.bytes += uses[i].bytes;
      total.transit_ns += uses[i].transit_ns;
    }
  g_array_append_val (cells, total);
}

GArray *
matrix_cells (const Recording *recording, const Task *tasks, guint n_tasks)
{
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (MatrixCell));
  GArray *cells = g_array_new (FALSE, FALSE, sizeof (MatrixCell));

  for (guint i = 0; i < n_tasks; i++)
    add_link_uses (uses, recording, &tasks[i]);
  g_array_sort (uses, compare_uses);
  for (guint first = 0, count = 0; first < uses->len; first += count)
    {
      const MatrixCell *link = &g_array_index (uses, MatrixCell, first);

      count = 1;
      while (first + count < uses->len && compare_links (link, link + count) == 0)
        count++;
      summarize_link (cells, link, (int)count);
    }
  g_array_sort (cells, compare_keys);
  return cells;
}

char *
matrix_cell_name (const MatrixCell *cell)
{
  g_autofree char *verb = g_ascii_strdown (task_verb (cell->op->kind), -1);

  return g_strconcat (verb, "-", cell->which, NULL);
}

const char *
matrix_cell_transport (const MatrixCell *cell)
{
  if (cell->link == LINK_ON_CHIP)
    return "LOCAL";
  return cell->link == LINK_HCCS ? "HCCS" : "RDMA";
}

const char *
matrix_cell_op_name (const MatrixCell *cell)
{
  return g_str_equal (cell->which, "total") ? "" : cell->op->name;
}

guint
count_tasks_of_step (const Recording *recording, guint first)
{
  const Task *tasks = &g_array_index (recording->tasks, Task, first);
  guint count = 1;

  while (first + count < recording->tasks->len && tasks[count].step == tasks->step)
    count++;
  return count;
}

const char *
op_category (const Task *op)
{
  return op->kind == TASK_REDUCE ? "collective" : "p2p";
}
