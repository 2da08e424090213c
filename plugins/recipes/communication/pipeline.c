/* mstx2commop, p2p_pairing and pp_chart: what MindStudio Insight's pipeline chart needs in each
 * rank's database. The last does the work of the first two as well. */
#include "analyzers.h"
#include "dualpipe.h"
#include "message.h"
#include "rank-database.h"

static const MspColumnSpec operation_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "group", MSP_TYPE_TEXT },
  { "start_ns", MSP_TYPE_I64, "ns" },
  { "duration_us", MSP_TYPE_F64, "us" },
  { "element_count", MSP_TYPE_I64 },
  { "pair", MSP_TYPE_TEXT },
};

static const MspColumnSpec pass_columns[] = {
  { "rank", MSP_TYPE_I64 },           { "step", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },          { "type", MSP_TYPE_I64 },
  { "start_ns", MSP_TYPE_I64, "ns" }, { "duration_us", MSP_TYPE_F64, "us" },
};

/* The report's share of the rows. */
typedef struct {
  MspRun *run;
  MspTableWriter *table;
  int64_t row_count;
} Excerpt;

static bool
excerpt_takes_row (Excerpt *self)
{
  return (double)self->row_count++ < msp_number_at (msp_settings (self->run), "report_rows");
}

static MspStatus
excerpt_finish (const Excerpt *self, const char *finding_id, const char *table_name)
{
  double shown = msp_number_at (msp_settings (self->run), "report_rows");

  if (self->row_count > 0)
    msp_add_finding (self->run, (MspFinding){ .id = finding_id },
                     MSP_FIELDS ({ "rows", msp_int (self->row_count) }));
  if ((double)self->row_count > shown)
    msp_add_note (self->run, MSP_NOTE_INFO, "recipes.table-cut",
                  MSP_FIELDS ({ "table", msp_text (table_name) },
                              { "shown", msp_int ((int64_t)shown) },
                              { "rows", msp_int (self->row_count) }));
  /* Nothing goes into the shared files, but the common options are checked there. */
  return recipe_finish (recipe_begin (self->run, NULL));
}

static void
show_operation (Excerpt *self, int32_t rank, const CommOp *op)
{
  if (excerpt_takes_row (self))
    MSP_ADD_ROW (self->run, self->table, msp_int (rank), msp_text (op->name), msp_text (op->group),
                 msp_int (op->start_ns), msp_us (op->end_ns - op->start_ns),
                 msp_int (op->element_count), msp_text (op->pair_id));
}

/* The profiler's own record is never replaced. */
static CommOps
build_missing_operations (const Job *job, int32_t node)
{
  const MspProfile *profile = job->layout.nodes[node].profile;
  MspCollectiveView recorded = msp_view_collectives (job->run, profile);

  for (int32_t i = 0; i < recorded.count; i++)
    if (recorded.kernel[i] != MSP_NO_ROW)
      return (CommOps){ 0 };
  return comm_ops_from_messages (job->run, profile);
}

static MspStatus
convert_messages (MspRun *run)
{
  Job *job = job_read (run);
  RankDatabases databases = rank_databases_new (job, "Mstx2Commop");
  Excerpt excerpt = { run,
                      MSP_ADD_TABLE (run, "operations", MSP_TABLE_IN_REPORT, operation_columns) };
  RankSet lacking = { 0 };

  for (int32_t node = 0; node < job->layout.node_count; node++)
    {
      Additions additions = { .built = build_missing_operations (job, node) };

      for (size_t i = 0; i < additions.built.count; i++)
        show_operation (&excerpt, job->ranks[node], &additions.built.items[i]);
      if (additions.built.count == 0
          && msp_view_collectives (run, job->layout.nodes[node].profile).count == 0)
        rank_set_add (run, &lacking, job->ranks[node]);
      rank_databases_add (&databases, node, &additions);
    }
  if (excerpt.row_count == 0 && lacking.count > 0)
    return recipe_lack (run, "mstx2commop.no-messages", NULL);
  if (excerpt.row_count == 0)
    msp_add_note (run, MSP_NOTE_INFO, "mstx2commop.not-needed", NULL, 0);
  if (lacking.count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "mstx2commop.ranks-without",
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, &lacking)) }));
  return excerpt_finish (&excerpt, "mstx2commop.built", "COMMUNICATION_OP");
}

static MspStatus
pair_operations (MspRun *run)
{
  Job *job = job_read (run);
  Pairing *pairing = pairing_new (job);
  RankDatabases databases = rank_databases_new (job, "P2PPairing");
  Excerpt excerpt = { run,
                      MSP_ADD_TABLE (run, "operations", MSP_TABLE_IN_REPORT, operation_columns) };

  for (int32_t node = 0; node < job->layout.node_count; node++)
    {
      Additions additions = { .recorded = pairing_list (pairing, node) };

      for (size_t i = 0; i < additions.recorded.count; i++)
        if (additions.recorded.items[i].pair_id != NULL)
          show_operation (&excerpt, job->ranks[node], &additions.recorded.items[i]);
      rank_databases_add (&databases, node, &additions);
      msp_free (run, additions.recorded.items);
    }
  pairing_warn (pairing);
  if (pairing_paired_count (pairing) == 0)
    return recipe_lack (run, "p2p_pairing.no-pairs", "collective_tasks");
  return excerpt_finish (&excerpt, "p2p_pairing.paired", "COMMUNICATION_OP");
}

/* The job's `pp_info`, if that names DualPipeV; else NULL. */
static const char *
find_dualpipe_info (const Job *job)
{
  for (int32_t node = 0; node < job->layout.node_count; node++)
    {
      const char *info = msp_metadata (job->run, job->layout.nodes[node].profile, "user.pp_info");
      const char *type = info != NULL ? message_field (job->run, info, "pp_type") : NULL;

      if (type != NULL)
        return msp_equals_nocase (type, "dualpipev") ? info : NULL;
    }
  return NULL;
}

/* False if some step does not fit the schedule, or the rank's stage is unknown. */
static bool
apply_schedule (const Job *job, int32_t node, const char *info, Passes *passes)
{
  DualPipe pipe = { job->layout.stage_count, job->layout.nodes[node].stage,
                    message_count (job->run, info, "microbatch_num") };

  return pipe.stage >= 0 && pipe.stage < pipe.stage_count
         && name_dualpipe_passes (job->run, &pipe, passes) == 0;
}

static void
show_passes (Excerpt *self, int32_t rank, const Passes *passes)
{
  for (size_t i = 0; i < passes->count; i++)
    {
      const Pass *pass = &passes->items[i];

      if (excerpt_takes_row (self))
        MSP_ADD_ROW (self->run, self->table, msp_int (rank), msp_int32 (pass->step),
                     msp_text (pass->name), msp_int (pass->type), msp_int (pass->start_ns),
                     msp_us (pass->end_ns - pass->start_ns));
    }
}

static MspStatus
chart_pipeline (MspRun *run)
{
  Job *job = job_read (run);
  Pairing *pairing = pairing_new (job);
  RankDatabases databases = rank_databases_new (job, "PPChart");
  Excerpt excerpt = { run, MSP_ADD_TABLE (run, "passes", MSP_TABLE_IN_REPORT, pass_columns) };
  const char *dualpipe_info = find_dualpipe_info (job);
  RankSet lacking = { 0 };
  RankSet misfits = { 0 };

  for (int32_t node = 0; node < job->layout.node_count; node++)
    {
      Additions additions = { build_missing_operations (job, node), pairing_list (pairing, node),
                              find_passes (run, job->layout.nodes[node].profile) };

      if (additions.passes.count == 0)
        rank_set_add (run, &lacking, job->ranks[node]);
      else if (dualpipe_info != NULL
               && !apply_schedule (job, node, dualpipe_info, &additions.passes))
        rank_set_add (run, &misfits, job->ranks[node]);
      show_passes (&excerpt, job->ranks[node], &additions.passes);
      rank_databases_add (&databases, node, &additions);
      msp_free (run, additions.recorded.items);
    }
  if (excerpt.row_count == 0)
    return recipe_lack (run, "pp_chart.no-passes", "markers");
  pairing_warn (pairing);
  if (lacking.count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "pp_chart.ranks-without",
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, &lacking)) }));
  if (misfits.count > 0)
    msp_add_note (run, MSP_NOTE_WARNING, "pp_chart.other-schedule",
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, &misfits)) }));
  return excerpt_finish (&excerpt, "pp_chart.listed", "StepTaskInfo");
}

#define PAIRING_TABLES MATCHING_TABLES, "kernels", "collective_tasks"

static const MspOption *const options[] = { RECIPE_COMMON_OPTIONS, NULL };

const MspAnalyzer mstx2commop_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "mstx2commop",
  .version = PLUGIN_VERSION,
  .summary = "Makes communication operations of mstx messages, in a copy of each rank's database",
  .options = options,
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, "kernels", "markers", NULL },
  .reduce = convert_messages,
};

const MspAnalyzer p2p_pairing_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "p2p_pairing",
  .version = PLUGIN_VERSION,
  .summary = "Gives each send and its receive one id, in a copy of each rank's database",
  .options = options,
  .optional_tables = (const char *const[]){ PAIRING_TABLES, NULL },
  .reduce = pair_operations,
};

const MspAnalyzer pp_chart_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "pp_chart",
  .version = PLUGIN_VERSION,
  .summary = "Lists forward and backward passes, in a copy of each rank's database",
  .options = options,
  .optional_tables = (const char *const[]){ PAIRING_TABLES, "markers", "host_events", NULL },
  .reduce = chart_pipeline,
};
