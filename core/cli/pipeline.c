#include "core/cli/pipeline.h"

#include "core/cli/delivery.h"
#include "core/cli/progress.h"

static MspPipelineFunc diversion;

static GPtrArray *
run_analyzers (const MspPlan *plan, MspModel *model, GError **error)
{
  MspInvocation *invocation = plan->invocation;
  MspProgress progress =
      msp_progress_start (msp_catalogue_lookup (invocation->catalogue, "cli.analysing"));
  MspRunOptions options = { .jobs = invocation->load.jobs,
                            .config = plan->config,
                            .catalogue = invocation->catalogue,
                            .is_verbose = invocation->options->is_verbose,
                            .progress = msp_progress_update,
                            .progress_data = &progress,
                            .is_in_process = invocation->options->is_in_process,
                            .memory_budget_bytes = MAX (invocation->load.memory_budget_bytes, 1) };
  const MspEngine *engine = invocation->engine;
  GPtrArray *outcomes =
      engine != NULL ? engine->run (plan->selection, model, &options, engine->user_data, error)
                     : msp_selection_run (plan->selection, model, &options);

  msp_progress_finish (&progress);
  msp_invocation_end_stage (invocation, "analyse");
  return outcomes;
}

MspExitStatus
msp_pipeline_follow (MspPlan *plan, const MspPipelineDefaults *defaults, GError **error)
{
  MspInvocation *invocation = plan->invocation;
  const MspOptions *options = invocation->options;

  msp_invocation_end_stage (invocation, "start");
  /* A report, the full summary and a choice of steps all take each kernel's exact step. */
  gboolean needs_exact_steps = plan->formats != 0 || !defaults->is_brief || options->steps != NULL;

  invocation->load.is_skimming =
      defaults->is_skimming || (!needs_exact_steps && msp_selection_skims (plan->selection));

  MspTableSet tables = (msp_selection_tables (plan->selection) & ~defaults->unread_tables)
                       | defaults->extra_tables | MSP_TABLE_BIT (MSP_TABLE_STEPS);
  g_auto (GStrv) file_patterns = msp_selection_file_patterns (plan->selection);

  invocation->load.file_patterns = (const char *const *)file_patterns;

  g_autoptr (MspModel) model = msp_invocation_load (invocation, tables, error);

  invocation->load.file_patterns = NULL;
  if (model == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (GPtrArray) outcomes = run_analyzers (plan, model, error);

  if (outcomes == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (MspReport) report =
      msp_report_new (invocation->catalogue, model, invocation->diagnostics, outcomes);

  if (defaults->deliver != NULL)
    msp_print_failures (report);
  if (defaults->deliver != NULL
          ? !defaults->deliver (invocation, report, plan->output, defaults->deliver_data, error)
          : !msp_deliver_report (plan, report, defaults, error))
    return MSP_EXIT_FAILURE;
  if (msp_report_has_failure (report))
    return MSP_EXIT_ANALYZER_FAILED;
  if (!msp_check_own_plugins_ran (plan, report, error))
    return MSP_EXIT_FAILURE;
  return msp_report_count_findings (report, plan->fail_on) > 0 ? MSP_EXIT_FAIL_ON : MSP_EXIT_OK;
}

void
msp_pipeline_divert (MspPipelineFunc divert)
{
  diversion = divert;
}

MspExitStatus
msp_pipeline_run (const MspOptions *options, const MspPipelineDefaults *defaults, GError **error)
{
  g_auto (MspPlan) plan = { 0 };

  if (diversion != NULL)
    return diversion (options, defaults, error);
  return msp_plan_init (&plan, options, defaults, error)
             ? msp_pipeline_follow (&plan, defaults, error)
             : MSP_EXIT_FAILURE;
}
