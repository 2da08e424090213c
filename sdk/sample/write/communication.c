/* communication.json and communication_matrix.json */
#include "sdk/sample/write/transfers.h"

/* Appends the members of one step's object for @category. */
typedef void (*PutCategory) (GString *out, const Profile *profile, const Task *tasks, guint n_tasks,
                             const char *category);

static void
put_steps (GString *out, const Profile *profile, PutCategory put_category)
{
  const GArray *all = profile->recording->tasks;

  put (out, "{");
  for (guint first = 0, count = 0; first < all->len; first += count)
    {
      const Task *tasks = &g_array_index (all, Task, first);

      count = count_tasks_of_step (profile->recording, first);
      put_comma (out);
      put (out, "\"step%d\": {\"p2p\": {", tasks->step);
      put_category (out, profile, tasks, count, "p2p");
      put (out, "}, \"collective\": {");
      put_category (out, profile, tasks, count, "collective");
      put (out, "}}");
    }
  put (out, "}");
}

static double
share (int64_t part, int64_t whole)
{
  return whole > 0 ? (double)part / (double)whole : 0;
}

static void
put_transit (GString *out, int64_t bytes, int64_t transit_ns)
{
  put (out, "\"Transit Size(MB)\": %f, \"Transit Time(ms)\": %m, \"Bandwidth(GB/s)\": %f",
       (double)bytes / 1e6, transit_ns, gigabytes_per_s (bytes, transit_ns));
}

static void
put_link (GString *out, const char *name, LinkTotal link)
{
  put_comma (out);
  put (out, "%j: {", name);
  put_transit (out, link.bytes, link.transit_ns);
  put (out, ", \"Large Packet Ratio\": %f, \"Size Distribution\": {",
       share (link.large_count, link.count));
  if (link.packets != NULL)
    SAMPLE_FOREACH (Packets, packets, link.packets)
      {
        put_comma (out);
        put (out, "\"%f\": [%d, %m]", (double)packets->bytes / 1e6, packets->count,
             packets->total_ns);
      }
  put (out, "}}");
}

/* Continues an open "Communication Time Info" and closes the entry. */
static void
put_total (GString *out, const OpTotal *total)
{
  put (out,
       "\"Elapse Time(ms)\": %m, \"Transit Time(ms)\": %m, \"Wait Time(ms)\": %m, "
       "\"Synchronization Time(ms)\": %m, \"Idle Time(ms)\": %m, \"Wait Time Ratio\": %f, "
       "\"Synchronization Time Ratio\": %f}, \"Communication Bandwidth Info\": {",
       total->elapsed_ns, total->transit_ns, total->wait_ns, total->synchronization_ns,
       total->elapsed_ns - total->transit_ns - total->wait_ns,
       share (total->wait_ns, total->wait_ns + total->transit_ns),
       share (total->synchronization_ns, total->synchronization_ns + total->transit_ns));
  put_link (out, "RDMA", total->rdma);
  put_link (out, "HCCS", total->hccs);
  put_link (out, "PCIE", (LinkTotal){ 0 });
  put_link (out, "SDMA", (LinkTotal){ total->hccs.bytes, total->hccs.transit_ns });
  put_link (out, "SIO", (LinkTotal){ 0 });
  put (out, "}}");
}

static void
put_operations (GString *out, const Profile *profile, const Task *tasks, guint n_tasks,
                const char *category)
{
  g_auto (OpTotal) all = { 0 };

  for (const Task *op = tasks; op < tasks + n_tasks; op++)
    {
      g_auto (OpTotal) total = { 0 };

      if (!task_communicates (op) || !g_str_equal (op_category (op), category))
        continue;
      op_total_add (&total, profile->recording, op);
      op_total_add (&all, profile->recording, op);
      put (out, "\"%s@%u\": {\"Communication Time Info\": {\"Start Timestamp(us)\": %t, ", op->name,
           group_of (op)->hash, profile_time (profile, op->start_ns));
      put_total (out, &total);
      put_comma (out);
    }
  if (all.elapsed_ns > 0)
    {
      put (out, "\"Total Op Info\": {\"Communication Time Info\": {");
      put_total (out, &all);
    }
}

void
write_communication (const Profile *profile, GString *out)
{
  put_steps (out, profile, put_operations);
}

static bool
share_key (const MatrixCell *a, const MatrixCell *b)
{
  return group_of (a->op) == group_of (b->op) && a->op->kind == b->op->kind
         && g_str_equal (a->which, b->which);
}

static void
put_matrix (GString *out, const Profile *profile, const Task *tasks, guint n_tasks,
            const char *category)
{
  g_autoptr (GArray) cells = matrix_cells (profile->recording, tasks, n_tasks);
  const MatrixCell *previous = NULL;

  SAMPLE_FOREACH (MatrixCell, cell, cells)
    {
      if (!g_str_equal (op_category (cell->op), category))
        continue;
      if (previous == NULL || !share_key (previous, cell))
        {
          g_autofree char *name = matrix_cell_name (cell);

          put (out, "%s\"%s@%u\": {", previous != NULL ? "}, " : "", name,
               group_of (cell->op)->hash);
        }
      put_comma (out);
      put (out, "\"%d-%d\": {\"Transport Type\": %j, ", local_rank_of (cell->op), cell->peer,
           matrix_cell_transport (cell));
      put_transit (out, cell->bytes, cell->transit_ns);
      put (out, ", \"Op Name\": %j}", matrix_cell_op_name (cell));
      previous = cell;
    }
  if (previous != NULL)
    put (out, "}");
}

void
write_communication_matrix (const Profile *profile, GString *out)
{
  put_steps (out, profile, put_matrix);
}
