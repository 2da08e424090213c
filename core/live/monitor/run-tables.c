#include "core/live/monitor/run-tables.h"

#include "core/host/result-table.h"

#include <math.h>

#define NEW_TABLE(name, columns)                                                                   \
  msp_table_builder_new (name, MSP_TABLE_IN_REPORT, columns, G_N_ELEMENTS (columns))
#define ADD_ROW(builder, ...)                                                                      \
  msp_table_builder_add_row (builder, (const MspCell[]){ __VA_ARGS__ },                            \
                             sizeof ((const MspCell[]){ __VA_ARGS__ }) / sizeof (MspCell), NULL)

static void
end_table (MspOutcome *outcome, MspTableBuilder *builder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) message = msp_table_builder_end (builder, &error);
  MspResultTable *table = message != NULL ? msp_result_table_new (message, &error) : NULL;

  g_assert_no_error (error);
  g_ptr_array_add (outcome->tables, table);
}

static MspCell
mean_us (double total_ns, gint64 count)
{
  return count > 0 ? msp_real (round (total_ns / (double)count) / 1e3) : msp_null ();
}

static void
add_totals (MspOutcome *outcome, const GPtrArray *senders)
{
  static const MspColumnSpec columns[] = {
    { "rank", MSP_TYPE_I64 },    { "source", MSP_TYPE_TEXT },       { "kind", MSP_TYPE_TEXT },
    { "records", MSP_TYPE_I64 }, { "time_ns", MSP_TYPE_I64, "ns" },
  };
  g_autoptr (MspTableBuilder) table = NEW_TABLE ("totals", columns);

  for (guint i = 0; i < senders->len; i++)
    for (MspRecordKind kind = 0; kind < MSP_N_ACTIVITY_KINDS; kind++)
      {
        const MspSender *sender = senders->pdata[i];

        if (sender->record_counts[kind] > 0)
          ADD_ROW (table, msp_int32 (sender->rank), msp_text (sender->name),
                   msp_text (msp_record_kind_name (kind)), msp_int (sender->record_counts[kind]),
                   msp_int (sender->record_time_ns[kind]));
      }
  end_table (outcome, table);
}

static void
add_ranks (MspOutcome *outcome, const GPtrArray *senders)
{
  static const MspColumnSpec columns[] = {
    { "rank", MSP_TYPE_I64 },
    { "source", MSP_TYPE_TEXT },
    { "records", MSP_TYPE_I64 },
    { "late_records", MSP_TYPE_I64 },
    { "dropped_records", MSP_TYPE_I64 },
    { "steps", MSP_TYPE_I64 },
    { "step_us", MSP_TYPE_F64, "us" },
    { "kernels_in_steps", MSP_TYPE_I64 },
  };
  g_autoptr (MspTableBuilder) table = NEW_TABLE ("ranks", columns);

  for (guint i = 0; i < senders->len; i++)
    {
      const MspSender *sender = senders->pdata[i];
      const MspStepSums *sums = &g_array_index (sender->lanes, MspLane, 0).whole;
      gint64 kernel_count = 0;

      for (guint lane = 0; lane < sender->lanes->len; lane++)
        kernel_count += g_array_index (sender->lanes, MspLane, lane).whole.kernel_count;
      ADD_ROW (table, msp_int32 (sender->rank), msp_text (sender->name),
               msp_int (msp_sender_record_count (sender)), msp_int (sender->late_count),
               msp_int (sender->dropped_count), msp_int (sums->step_count),
               mean_us (sums->step_ns, sums->step_count), msp_int (kernel_count));
    }
  end_table (outcome, table);
}

static void
add_losses (MspOutcome *outcome, const MspFollowedJob *job)
{
  static const MspColumnSpec columns[] = { { "what", MSP_TYPE_TEXT }, { "count", MSP_TYPE_I64 } };
  g_autoptr (MspTableBuilder) table = NEW_TABLE ("losses", columns);

  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    ADD_ROW (table, msp_text (msp_loss_name (loss)), msp_int (job->losses[loss]));
  end_table (outcome, table);
}

/* TRUE if a window had steps. */
static gboolean
add_windows (MspOutcome *outcome, const GArray *rows)
{
  static const MspColumnSpec columns[] = {
    { "start", MSP_TYPE_TEXT },  { "elapsed_s", MSP_TYPE_F64, "s" },
    { "windows", MSP_TYPE_I64 }, { "records", MSP_TYPE_I64 },
    { "steps", MSP_TYPE_I64 },   { "step_us", MSP_TYPE_F64, "us" },
  };
  g_autoptr (MspTableBuilder) table = NEW_TABLE ("windows", columns);
  gboolean has_steps = FALSE;

  for (guint i = 0; i < rows->len; i++)
    {
      const MspHistoryRow *row = &g_array_index (rows, MspHistoryRow, i);
      gint64 elapsed_ns = row->start_ns - g_array_index (rows, MspHistoryRow, 0).start_ns;
      g_autofree char *start = msp_time_to_text (row->start_ns);

      ADD_ROW (table, msp_text (start), msp_real ((double)elapsed_ns / 1e9),
               msp_int (row->window_count), msp_int (row->record_count), msp_int (row->step_count),
               mean_us (row->steps_ns, row->step_count));
      has_steps |= row->step_count > 0;
    }
  end_table (outcome, table);
  return has_steps;
}

/* A list that msp_chart_free () can free. */
static const char *const *
list_of (const char *name)
{
  const char *names[] = { name, NULL };

  return g_memdup2 (names, sizeof names);
}

void
msp_add_run_tables (MspOutcome *outcome, const MspFollowedJob *job, const MspRunHistory *history)
{
  g_autoptr (GPtrArray) senders = msp_followed_job_list (job);

  add_ranks (outcome, senders);
  add_totals (outcome, senders);
  add_losses (outcome, job);
  if (!add_windows (outcome, history->rows))
    return;

  MspChart chart = { .struct_size = sizeof chart,
                     .kind = MSP_CHART_LINE,
                     .id = "monitor.step-time",
                     .table = "windows",
                     .x = "elapsed_s",
                     .values = list_of ("step_us"),
                     .findings = list_of (MSP_SLOWDOWN_ID) };

  g_ptr_array_add (outcome->charts, g_memdup2 (&chart, sizeof chart));
}
