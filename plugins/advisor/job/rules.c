#include "rules.h"

#include "job.h"

typedef struct {
  const char *id;
  bool (*applies) (const Job *job);
  bool (*check) (const Job *job, Check *check);
  const char *missing_code;
} JobRule;

static const MspColumnSpec columns[] = {
  { "rule", MSP_TYPE_TEXT },
  { "outcome", MSP_TYPE_TEXT },
};

static bool
has_devices (const Job *job)
{
  return !msp_equals (job->members.items[0].profile->platform, "cpu");
}

static bool
is_on_ascend (const Job *job)
{
  return msp_equals (job->members.items[0].profile->platform, "ascend");
}

static bool
is_pipeline (const Job *job)
{
  return job->is_pipeline;
}

static const JobRule job_rules[] = {
  { "slow-rank", has_devices, check_slow_rank, "advisor.no-like-ranks" },
  { "slow-link", is_on_ascend, check_slow_link, "advisor.no-transfers" },
  { "pp-stage", is_pipeline, check_pp_stage, "advisor.no-like-ranks" },
  { "rank-comparison", has_devices, check_rank_comparison, "advisor.no-like-ranks" },
};

static const char *
run_rule (const Job *job, const JobRule *rule, Check *check)
{
  if (!rule_is_wanted (check->study->settings, rule->id))
    return "disabled";
  if (job->members.count < 2 || !rule->applies (job))
    return "not-applicable";
  if (rule->check (job, check))
    return check->finding_count > 0 ? "found" : "clear";

  msp_add_note (job->run, MSP_NOTE_MISSING_DATA, rule->missing_code,
                MSP_FIELDS ({ "rules", msp_text (rule->id) }));
  return "no-data";
}

MspStatus
job_rules_check (MspRun *run)
{
  Job job = job_open (run);
  Study study = { .run = run, .settings = msp_settings (run) }; /* of no profile */
  MspTableWriter *outcomes = MSP_ADD_TABLE (run, "job_rules", MSP_TABLE_IN_REPORT, columns);

  for (const JobRule *rule = job_rules; rule < job_rules + MSP_N_ELEMENTS (job_rules); rule++)
    {
      Check check = { &study, rule->id, msp_value_at (study.settings, rule->id) };
      const char *outcome = run_rule (&job, rule, &check);

      if (check.bad_setting != NULL)
        return msp_fail (run, "advisor.bad-setting",
                         MSP_FIELDS ({ "setting", msp_text (check.bad_setting) }));
      MSP_ADD_ROW (run, outcomes, msp_text (rule->id), msp_text (outcome));
    }
  return MSP_OK;
}
