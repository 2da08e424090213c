/* The analyzer: runs every rule on a profile, and accounts for those that could not run. */
#include "charts.h"
#include "files/files.h"
#include "job/job.h"
#include "ledger.h"
#include "needs.h"
#include "pack-rule.h"
#include "rules.h"

static const MspColumnSpec outcome_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "rule", MSP_TYPE_TEXT },
  { "outcome", MSP_TYPE_TEXT },
};

/* Returns the outcome. A rule without its data joins that need's list in @unchecked. */
static const char *
run_rule (const Rule *rule, Check *check, MspBuffer unchecked[NEED_COUNT])
{
  const Study *study = check->study;

  if (rule->applies != NULL && !rule->applies (study))
    return "not-applicable";

  Need unmet = need_first_unmet (study, rule->needs);
  if (unmet != NEED_COUNT)
    {
      msp_append_item (study->run, &unchecked[unmet], ", ", rule->id);
      return "no-data";
    }

  rule->check (check);
  return check->finding_count > 0 ? "found" : "clear";
}

/* Those that no one rule owns. NULL if all are sound. */
static const char *
find_bad_shared_setting (const MspValue *settings)
{
  static const char *const numbers[] = { "ledger.stall_us",        "ledger.wake_up_us",
                                         "ledger.unseen_stall_us", "ledger.set_up_call_us",
                                         "ledger.python_pause_us", "query_time_limit_s" };
  const char *group = msp_text_at (settings, "group");

  for (size_t i = 0; i < MSP_N_ELEMENTS (numbers); i++)
    if (!(msp_number_at (settings, numbers[i]) > 0))
      return numbers[i];
  if (!msp_equals (group, "all") && msp_value_at (msp_value_at (settings, "groups"), group) == NULL)
    return "group";
  return NULL;
}

static Check
check_new (const Study *study, const char *id)
{
  return (Check){
    .study = study,
    .rule_id = id,
    .settings = msp_value_at (study->settings, id),
    .concerns_step = MSP_NEW (study->run, bool, study->steps.count),
    .bad_setting = find_bad_shared_setting (study->settings),
  };
}

static MspStatus
advise (MspRun *run, const MspProfile *profile)
{
  Study study = study_open (run, profile);
  const MspValue *packs = msp_value_at (study.settings, "packs");
  MspTableWriter *outcomes = MSP_ADD_TABLE (run, "rules", MSP_TABLE_IN_REPORT, outcome_columns);
  MspBuffer unchecked[NEED_COUNT] = { 0 };

  for (size_t i = 0; i < rule_count + (packs != NULL ? packs->n_items : 0); i++)
    {
      const MspValue *pack_rule = i < rule_count ? NULL : packs->items[i - rule_count];
      Check check = check_new (&study, pack_rule != NULL ? pack_rule->key : rules[i].id);
      const char *outcome = "disabled";

      if (rule_is_wanted (study.settings, check.rule_id))
        outcome = pack_rule != NULL ? pack_rule_run (&check, pack_rule)
                                    : run_rule (&rules[i], &check, unchecked);
      if (check.bad_setting != NULL)
        return msp_fail (run, "advisor.bad-setting",
                         MSP_FIELDS ({ "setting", msp_text (check.bad_setting) }));
      MSP_ADD_ROW (run, outcomes, study_rank (&study), msp_text (check.rule_id),
                   msp_text (outcome));
    }

  Check summary = check_new (&study, "saturated-resource");
  summarize_resources (&summary);

  for (Need need = 0; need < NEED_COUNT; need++)
    if (unchecked[need].text != NULL)
      msp_add_note (run, MSP_NOTE_MISSING_DATA, need_code (need),
                    MSP_FIELDS ({ "rules", msp_text (unchecked[need].text) }));
  return MSP_OK;
}

static MspStatus
conclude (MspRun *run)
{
  ledger_report (run);
  charts_report (run);
  return job_rules_check (run);
}

static const MspOption cann_version_option = {
  .struct_size = sizeof (MspOption),
  .type = MSP_OPTION_TEXT,
  .name = "cann_version",
  .help = "The CANN release to advise for, such as 8.0.RC1, in place of the profile's",
};

static const MspOption group_option = {
  .struct_size = sizeof (MspOption),
  .type = MSP_OPTION_TEXT,
  .name = "group",
  .default_value = "all",
  .help = "The rules to run: all, computation or schedule",
};

static const MspAnalyzer advisor = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "advisor",
  .version = PLUGIN_VERSION,
  .summary = "Where each step's time goes, what to change, and what each change is worth",
  .options = (const MspOption *const[]){ &cann_version_option, &group_option, NULL },
  .optional_tables =
      (const char *const[]){ "kernels", "kernel_counters", "collectives", "collective_tasks",
                             "host_events", "system_counters", "counter_series", "transfers",
                             "graph_nodes", "graph_edges", NULL },
  .optional_analyzers = (const char *const[]){ "cluster", NULL },
  .map = advise,
  .reduce = conclude,
};

MSP_DEFINE_PLUGIN (&advisor, &advisor_files_analyzer);
