#include "core/readers/kernel-join.h"

#include "core/model/row-map.h"
#include "core/model/sort.h"
#include "core/readers/layout.h"

/* Old writers passed times through a double, which is good to 250 ns. A spreadsheet keeps 15 digits
 * of them, which is tens of microseconds. */
enum {
  TOLERANCE_NS = 600,
  SPREADSHEET_TOLERANCE_NS = 10000,
};

typedef struct {
  MspDraft *draft;
  gint32 earlier_count; /* the rows before these are sorted, and the table's follow */
  gint32 *targets;
  guint64 start_tolerance_ns;
} Join;

static gboolean
is_close (gint64 a_ns, gint64 b_ns, guint64 tolerance_ns)
{
  return a_ns != MSP_NULL_I64 && b_ns != MSP_NULL_I64
         && (guint64)MAX (a_ns, b_ns) - (guint64)MIN (a_ns, b_ns) <= tolerance_ns;
}

/* 0 for another kernel. MindSpore's table puts the operator's scope before the kernel's name,
 * so equal times on one stream do as well as an equal name. */
static int
likeness (const MspKernelRow *earlier, const MspKernelRow *listed)
{
  gboolean has_same_name = earlier->name == listed->name;
  gboolean has_other_stream = earlier->stream != MSP_NULL_I32 && listed->stream != MSP_NULL_I32
                              && earlier->stream != listed->stream;
  gboolean is_same_class =
      (earlier->kind == MSP_KERNEL_COMMUNICATION) == (listed->kind == MSP_KERNEL_COMMUNICATION);

  if (!has_same_name
      && (has_other_stream || !is_same_class || earlier->kind == MSP_KERNEL_COPY
          || !is_close (earlier->dur_ns, listed->dur_ns, TOLERANCE_NS)))
    return 0;
  return 1 + 8 * has_same_name + 4 * !has_other_stream + 2 * (earlier->start_ns == listed->start_ns)
         + is_close (earlier->dur_ns, listed->dur_ns, 1);
}

static gint32
find_by_start (const Join *join, const MspKernelRow *listed, gint32 *first_candidate)
{
  const MspKernelRow *rows = join->draft->kernels.rows;
  gint32 best = MSP_NO_ROW;
  int best_likeness = 0;

  while (*first_candidate < join->earlier_count
         && rows[*first_candidate].start_ns < listed->start_ns
         && !is_close (rows[*first_candidate].start_ns, listed->start_ns, join->start_tolerance_ns))
    (*first_candidate)++;

  for (gint32 i = *first_candidate;
       i < join->earlier_count
       && is_close (rows[i].start_ns, listed->start_ns, join->start_tolerance_ns);
       i++)
    if (join->targets[i] == i && likeness (&rows[i], listed) > best_likeness)
      {
        best = i;
        best_likeness = likeness (&rows[i], listed);
      }
  return best;
}

static gint64
name_key (const MspKernelRow *kernel)
{
  return kernel->name;
}

static gint64
task_key (const MspKernelRow *kernel)
{
  return msp_pair_key ((gint32)kernel->name,
                       (gint32)((guint32)kernel->stream << 20 ^ (guint32)kernel->task_id));
}

static gint64
id_key (const MspKernelRow *kernel)
{
  if (kernel->stream == MSP_NULL_I32 || kernel->task_id == MSP_NULL_I64)
    return MSP_NULL_I64;
  return msp_pair_key (kernel->stream, (gint32)kernel->task_id);
}

/* Pairs the k-th listed row of a key with the k-th earlier one, where there are no starts to go
 * by. With @listed_wins the listed row is the one that stays. */
static void
pair_in_order (const Join *join, gint64 (*key_of) (const MspKernelRow *), gboolean listed_wins)
{
  const MspKernelRow *rows = join->draft->kernels.rows;
  g_autoptr (MspRowMap) first_free = msp_row_map_new ();
  g_autofree gint32 *next_free = g_new0 (gint32, join->earlier_count + 1);

  for (gint32 i = join->earlier_count - 1; i >= 0; i--)
    if (join->targets[i] == i && rows[i].start_ns != MSP_NULL_I64)
      {
        next_free[i] = msp_row_map_get (first_free, key_of (&rows[i]));
        msp_row_map_set (first_free, key_of (&rows[i]), i);
      }

  for (gint32 i = join->earlier_count; i < join->draft->kernels.count; i++)
    {
      gint32 partner = msp_row_map_get (first_free, key_of (&rows[i]));

      if (rows[i].start_ns != MSP_NULL_I64 || partner == MSP_NO_ROW
          || (!listed_wins && join->targets[i] != MSP_NO_ROW))
        continue;
      msp_row_map_set (first_free, key_of (&rows[i]), next_free[partner]);
      if (listed_wins)
        join->targets[partner] = i;
      else
        join->targets[i] = partner;
    }
}

static Join
start_join (MspDraft *self, MspDraft *table)
{
  Join join = { self, self->kernels.count, NULL, TOLERANCE_NS };

  msp_draft_sort (self, MSP_TABLE_KERNELS);
  msp_draft_sort (table, MSP_TABLE_KERNELS);
  msp_draft_absorb (self, table);
  join.targets = msp_draft_row_numbers (self, MSP_TABLE_KERNELS);
  return join;
}

/* A table that was exported twice would otherwise give a kernel each counter twice. */
static void
drop_replaced_counters (const Join *join)
{
  MspDraft *draft = join->draft;

  for (gint32 i = 0; i < draft->kernel_counters.count; i++)
    {
      gint32 *kernel = &draft->kernel_counters.rows[i].kernel;

      if (*kernel != MSP_NO_ROW && join->targets[*kernel] != *kernel)
        *kernel = MSP_NO_ROW;
    }
  msp_draft_drop_orphans (draft, MSP_TABLE_KERNEL_COUNTERS, "kernel");
}

gint64
msp_kernel_start_grain_ns (const MspDraft *table)
{
  static const gint64 grains_ns[] = { 10000, 1000, 50 };
  const gint64 year_2001_ns = G_GINT64_CONSTANT (1000000000000000000);
  gsize grain = 0;

  for (gint32 i = 0; i < table->kernels.count && grain < G_N_ELEMENTS (grains_ns); i++)
    {
      if (table->kernels.rows[i].start_ns < year_2001_ns)
        return 1;
      while (grain < G_N_ELEMENTS (grains_ns)
             && table->kernels.rows[i].start_ns % grains_ns[grain] != 0)
        grain++;
    }
  return grain < G_N_ELEMENTS (grains_ns) ? grains_ns[grain] : 1;
}

/* A collective's own tasks are in no kernel table. */
static MspUnlisted
sum_unlisted (const Join *join)
{
  const MspKernelRow *rows = join->draft->kernels.rows;
  g_autoptr (MspRowMap) collectives = msp_row_map_new ();
  MspUnlisted unlisted = { 0 };

  for (gint32 i = 0; i < join->earlier_count; i++)
    if (rows[i].kind == MSP_KERNEL_COMMUNICATION)
      msp_row_map_set (collectives, rows[i].connection_id, i);
  for (gint32 i = 0; i < join->earlier_count; i++)
    if (join->targets[i] == i && rows[i].kind == MSP_KERNEL_COMPUTE
        && msp_row_map_get (collectives, rows[i].connection_id) == MSP_NO_ROW
        && !msp_name_matches (msp_draft_text (join->draft, rows[i].name),
                              "hcom_*|*AicpuKernel|*AivKernel"))
      {
        unlisted.count++;
        unlisted.time_ns += (double)MAX (rows[i].dur_ns, 0);
      }
  return unlisted;
}

MspUnlisted
msp_join_kernel_table (MspDraft *self, MspDraft *table)
{
  gboolean is_coarse = msp_kernel_start_grain_ns (table) > TOLERANCE_NS
                       && msp_kernel_start_grain_ns (self) < TOLERANCE_NS;
  gboolean had_counters = self->kernel_counters.count > 0;
  Join join = start_join (self, table);
  g_autofree gint32 *targets = join.targets;
  MspKernelRow *rows = self->kernels.rows;
  gint32 first_candidate = 0;
  gint32 listed = join.earlier_count;

  if (is_coarse)
    join.start_tolerance_ns = SPREADSHEET_TOLERANCE_NS;
  for (; listed < self->kernels.count && rows[listed].start_ns != MSP_NULL_I64; listed++)
    {
      gint32 partner = find_by_start (&join, &rows[listed], &first_candidate);

      if (partner == MSP_NO_ROW)
        continue;
      targets[partner] = listed;
      if (is_coarse)
        rows[listed].start_ns = rows[partner].start_ns;
    }
  if (listed < self->kernels.count)
    pair_in_order (&join, name_key, TRUE);

  MspUnlisted unlisted = sum_unlisted (&join);
  if (had_counters)
    drop_replaced_counters (&join);
  msp_draft_merge_rows (self, MSP_TABLE_KERNELS, targets);
  return unlisted;
}

void
msp_join_task_counters (MspDraft *self, MspDraft *table)
{
  Join join = start_join (self, table);
  g_autofree gint32 *targets = join.targets;

  for (gint32 i = join.earlier_count; i < self->kernels.count; i++)
    targets[i] = MSP_NO_ROW;
  pair_in_order (&join, task_key, FALSE);
  /* The AI CPU's table names a kernel by its type, or gives no ids. */
  pair_in_order (&join, id_key, FALSE);
  if (join.earlier_count < self->kernels.count
      && id_key (&self->kernels.rows[join.earlier_count]) == MSP_NULL_I64)
    pair_in_order (&join, name_key, FALSE);
  msp_draft_merge_rows (self, MSP_TABLE_KERNELS, targets);
  msp_draft_drop_orphans (self, MSP_TABLE_KERNEL_COUNTERS, "kernel");
}
