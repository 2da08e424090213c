/* Makes one row of `collectives` out of an operation's kernel and the profiler's analysis of it. */
#include "core/model/resolve.h"

#include "core/model/comm-names.h"
#include "core/model/groups.h"
#include "core/model/row-map.h"

static void
link_kernels (MspDraft *self)
{
  for (gint32 i = 0; i < self->collectives.count; i++)
    if (self->collectives.rows[i].kernel != MSP_NO_ROW)
      self->kernels.rows[self->collectives.rows[i].kernel].collective = i;

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->kind != MSP_KERNEL_COMMUNICATION)
        continue;
      if (kernel->collective == MSP_NO_ROW)
        {
          kernel->collective = self->collectives.count;
          msp_draft_add_to_collectives (self);
        }

      MspCollectiveRow *collective = &self->collectives.rows[kernel->collective];
      collective->kernel = i;
      collective->name = kernel->name;
      collective->start_ns = kernel->start_ns;
      collective->dur_ns = kernel->dur_ns;
    }
}

static gboolean
is_analysis_only (const MspCollectiveRow *row)
{
  return row->kernel == MSP_NO_ROW && row->start_ns == MSP_NULL_I64;
}

/* By name, with each name's timed rows and analysis rows in time order. */
static int
compare_for_pairing (gconstpointer left, gconstpointer right, gpointer data)
{
  const MspCollectiveRow *a = (const MspCollectiveRow *)data + *(const gint32 *)left;
  const MspCollectiveRow *b = (const MspCollectiveRow *)data + *(const gint32 *)right;
  gint64 a_ns = is_analysis_only (a) ? a->recorded_start_ns : a->start_ns;
  gint64 b_ns = is_analysis_only (b) ? b->recorded_start_ns : b->start_ns;

  if (a->name != b->name)
    return a->name < b->name ? -1 : 1;
  return (a_ns > b_ns) - (a_ns < b_ns);
}

static guint64
distance_ns (const MspCollectiveRow *analysis, const MspCollectiveRow *timed)
{
  if (analysis->recorded_start_ns == MSP_NULL_I64 || timed->start_ns == MSP_NULL_I64)
    return G_MAXUINT64 - 1;
  return (guint64)ABS (analysis->recorded_start_ns - timed->start_ns);
}

/* The neighbour in @order that is the same operation. A name repeats when a graph is replayed,
 * and the analysis starts a few microseconds off, so the nearer one is taken. */
static gint32
find_timed_partner (const MspDraft *self, const gint32 *order, gint32 position)
{
  const MspCollectiveRow *analysis = &self->collectives.rows[order[position]];
  guint64 least_ns = G_MAXUINT64;
  gint32 partner = MSP_NO_ROW;

  for (gint32 i = MAX (position - 1, 0); i <= position + 1 && i < self->collectives.count; i++)
    {
      const MspCollectiveRow *other = &self->collectives.rows[order[i]];

      if (other->name == analysis->name && !is_analysis_only (other)
          && distance_ns (analysis, other) < least_ns)
        {
          least_ns = distance_ns (analysis, other);
          partner = order[i];
        }
    }
  return partner;
}

static void
join_analysis (MspDraft *self)
{
  g_autofree gint32 *order = msp_draft_row_numbers (self, MSP_TABLE_COLLECTIVES);
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_COLLECTIVES);
  g_autofree gint32 *same_groups = msp_draft_row_numbers (self, MSP_TABLE_COMM_GROUPS);
  g_autofree gboolean *is_taken = g_new0 (gboolean, self->collectives.count + 1);
  const MspCollectiveRow *rows = self->collectives.rows;

  g_qsort_with_data (order, self->collectives.count, sizeof *order, compare_for_pairing,
                     self->collectives.rows);
  for (gint32 i = 0; i < self->collectives.count; i++)
    {
      gint32 partner =
          is_analysis_only (&rows[order[i]]) ? find_timed_partner (self, order, i) : MSP_NO_ROW;

      if (partner == MSP_NO_ROW || is_taken[partner])
        continue;
      is_taken[partner] = TRUE;
      targets[order[i]] = partner;
      msp_groups_equate (self, same_groups, rows[partner].comm_group, rows[order[i]].comm_group);
    }
  msp_draft_merge_rows (self, MSP_TABLE_COLLECTIVES, targets);
  msp_groups_merge (self, same_groups);
}

static void
complete_row (MspDraft *self, MspCollectiveRow *row, MspRowMap *types_by_name)
{
  if (is_analysis_only (row))
    {
      row->start_ns = row->recorded_start_ns;
      row->dur_ns = row->recorded_elapsed_ns >= 0 ? row->recorded_elapsed_ns : MSP_NULL_I64;
    }
  if (row->type == MSP_NULL_TEXT && msp_row_map_get (types_by_name, row->name) == MSP_NO_ROW)
    {
      g_autofree char *type = msp_collective_type (msp_draft_text (self, row->name));

      msp_row_map_set (types_by_name, row->name, (gint32)msp_draft_intern (self, type));
    }
  if (row->type == MSP_NULL_TEXT)
    row->type = (MspTextId)msp_row_map_get (types_by_name, row->name);
  if (row->scope == 0)
    row->scope = msp_collective_type_is_p2p (msp_draft_text (self, row->type))
                     ? MSP_SCOPE_P2P
                     : MSP_SCOPE_COLLECTIVE;
}

void
msp_resolve_collectives (MspDraft *self)
{
  g_autoptr (MspRowMap) types_by_name = msp_row_map_new ();

  link_kernels (self);
  join_analysis (self);
  for (gint32 i = 0; i < self->collectives.count; i++)
    complete_row (self, &self->collectives.rows[i], types_by_name);
}
