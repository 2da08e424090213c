/* Where the step goes. It claims no recoverable time: a part of the step is a symptom, and must not
 * outrank the finding that names its cause. */
#include "accounts.h"
#include "host/idleness.h"
#include "host/occupants.h"
#include "host/roles.h"
#include "rules.h"

#include <math.h>

typedef struct {
  const char *variant;
  MspSeverity severity;
} Verdict;

static Verdict
judge (Check *check, const Account *ledger)
{
  const Study *study = check->study;
  double communication_share = study_share (study, ledger->communication_ns);
  double idle_share = study_share (study, ledger->idle_ns);
  double copy_share = study_share (study, ledger->copy_ns);
  double lost_share = fmax (fmax (communication_share, idle_share), copy_share);

  if (study_is_of_cpu (study))
    return (Verdict){ "on-cpu", MSP_SEVERITY_INFO };
  if (ledger->compute_ns == MSP_NULL_I64 || ledger->total_ns == MSP_NULL_I64)
    return (Verdict){ "device-span", MSP_SEVERITY_INFO };
  if (ledger->compute_ns == 0 && study->compute.count == 0)
    return (Verdict){ "no-compute", MSP_SEVERITY_INFO };
  if (!(lost_share >= check_number (check, "min_share")))
    return (Verdict){ "compute", MSP_SEVERITY_INFO };

  if (lost_share == copy_share)
    return (Verdict){ "copy", MSP_SEVERITY_MEDIUM };
  if (lost_share == idle_share && idleness_total_ns (study, CAUSE_QUEUED) > ledger->idle_ns / 2)
    return (Verdict){ "queued-gaps", MSP_SEVERITY_MEDIUM };
  if (lost_share == idle_share && idleness_total_ns (study, CAUSE_UNKNOWN) > ledger->idle_ns / 2)
    return (Verdict){ "unexplained-idle", MSP_SEVERITY_MEDIUM };
  if (lost_share == idle_share)
    return (Verdict){ "idle", MSP_SEVERITY_MEDIUM };
  /* A healthy pipeline waits too. Whether waiting is a fault is for `cluster` to say. */
  if (known_ns (ledger->wait_ns) > ledger->communication_ns / 2)
    return (Verdict){ "waiting", MSP_SEVERITY_INFO };
  return (Verdict){ "communication", MSP_SEVERITY_INFO };
}

static void
append_idle_causes (Check *check, MspBuffer *text)
{
  const Study *study = check->study;
  MspBuffer causes = { 0 };

  for (Cause cause = 0; cause < CAUSE_COUNT && study->events.count > 0; cause++)
    {
      int64_t idle_ns = idleness_total_ns (study, cause);
      MspBuffer phrase = { 0 };

      if (check_severity (check, study_share (study, known_ns (idle_ns))) != MSP_SEVERITY_INFO
          && check_append_text (check, &phrase, cause_name (cause),
                                MSP_FIELDS ({ "idle_us", study_per_step_us (study, idle_ns) })))
        msp_append_item (study->run, &causes, ", ", phrase.text);
    }
  if (causes.text != NULL)
    check_append_text (check, text, study_is_of_cpu (study) ? "other-causes" : "idle-causes",
                       MSP_FIELDS ({ "causes", msp_text (causes.text) }));
}

static bool
is_operator (const Study *study, int32_t row)
{
  return study->roles->of_event[row] == ROLE_OPERATOR;
}

/* A CPU has no kernels to tell where the compute goes. */
static void
append_cpu_operators (Check *check, MspBuffer *text)
{
  const Study *study = check->study;
  MspIntervals time = msp_intervals_intersect (study->run, &study->compute, &study->windows);
  Occupants operators = occupants_of (study, &time, is_operator);

  occupants_emit (check, &operators, "cpu_operators", "self_us");
  if (operators.count > 0)
    check_append_text (
        check, text, "operators",
        MSP_FIELDS ({ "names", msp_text (occupants_name (study, &operators)) },
                    { "first_us", study_per_step_us (study, operators.items[0].own_ns) }));
}

static const char *
say_more (Check *check)
{
  const Study *study = check->study;
  MspBuffer text = { 0 };

  if (study_is_of_cpu (study))
    append_cpu_operators (check, &text);
  if (study->compute.count > 0 && study->steps_ns != MSP_NULL_I64)
    append_idle_causes (check, &text);
  /* The finding folds with other ranks', whose figures differ. */
  if (study->profile->rank != MSP_NULL_I32 && study->run->host->profile_count (study->run) > 1)
    check_append_text (check, &text, "rank", MSP_FIELDS ({ "rank", study_rank (study) }));
  return text.text;
}

void
check_overall_summary (Check *check)
{
  const Study *study = check->study;
  Families families = families_measure (study);
  Account ledger = accounts_emit_ledger (study, &families);
  Account capture = accounts_emit_summary (study, &families);
  Verdict verdict = judge (check, &ledger);
  Advice advice = {
    .subject = verdict.variant,
    .variant = verdict.variant,
    .gain_ns = MSP_NULL_I64,
    .severity = verdict.severity,
    .table = "ledger",
    .more_advice = say_more (check),
  };

  for (int32_t row = 0; row < study->steps.count; row++)
    check_mark_step (check, row);
  check_report (
      check, advice,
      MSP_FIELDS (
          { "rank", study_rank (study) }, { "step_count", msp_int (study->steps.count) },
          { "step_us", study_per_step_us (study, ledger.total_ns) },
          { "step_compute_us", study_per_step_us (study, ledger.compute_ns) },
          { "step_communication_us", study_per_step_us (study, ledger.communication_ns) },
          { "step_wait_us", study_per_step_us (study, ledger.wait_ns) },
          { "step_copy_us", study_per_step_us (study, ledger.copy_ns) },
          { "step_idle_us", study_per_step_us (study, ledger.idle_ns) },
          { "compute_share", msp_real (study_share (study, ledger.compute_ns)) },
          { "communication_share", msp_real (study_share (study, ledger.communication_ns)) },
          { "idle_share", msp_real (study_share (study, ledger.idle_ns)) },
          { "e2e_us", msp_us (capture.total_ns) }, { "computing_us", msp_us (capture.compute_ns) },
          { "uncovered_communication_us", msp_us (capture.communication_ns) },
          { "free_us", msp_us (capture.idle_ns) }));
}
