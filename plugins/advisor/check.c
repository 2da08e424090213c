#include "check.h"

#include <math.h>

typedef MSP_VEC (MspField) Fields;
typedef MSP_VEC (int32_t) StepIds;

static const MspValue *
require_setting (Check *check, const char *path, MspValueKind kind)
{
  static const MspValue absent = { .struct_size = sizeof absent, .number = NAN };
  const MspValue *value = msp_value_at (check->study->settings, path);

  if (value != NULL && value->kind == kind)
    return value;
  check->bad_setting = path;
  return &absent;
}

/* Rules ask for each group of kernels, so the path is spelt out only to blame it. */
static const MspValue *
require_rule_setting (Check *check, const char *key, MspValueKind kind)
{
  const MspValue *value = msp_value_at (check->settings, key);

  if (value != NULL && value->kind == kind)
    return value;
  return require_setting (check, msp_format (check->study->run, "%s.%s", check->rule_id, key),
                          kind);
}

double
check_number (Check *check, const char *key)
{
  return require_rule_setting (check, key, MSP_VALUE_NUMBER)->number;
}

const MspValue *
check_list (Check *check, const char *key)
{
  return require_rule_setting (check, key, MSP_VALUE_LIST);
}

const MspValue *
check_map (Check *check, const char *key)
{
  return require_rule_setting (check, key, MSP_VALUE_MAP);
}

size_t
check_row_limit (Check *check, size_t row_count)
{
  double limit = require_setting (check, "detail_rows", MSP_VALUE_NUMBER)->number;

  return limit >= 0 && limit < (double)row_count ? (size_t)limit : row_count;
}

MspSeverity
check_severity (Check *check, double step_share)
{
  if (step_share >= require_setting (check, "severity.high_share", MSP_VALUE_NUMBER)->number)
    return MSP_SEVERITY_HIGH;
  if (step_share >= require_setting (check, "severity.medium_share", MSP_VALUE_NUMBER)->number)
    return MSP_SEVERITY_MEDIUM;
  if (step_share < require_setting (check, "severity.low_share", MSP_VALUE_NUMBER)->number)
    return MSP_SEVERITY_INFO;
  return MSP_SEVERITY_LOW;
}

void
check_mark_step (Check *check, int32_t step_row)
{
  if (step_row != MSP_NO_ROW)
    check->concerns_step[step_row] = true;
}

static StepIds
take_marked_steps (Check *check)
{
  const MspStepView *steps = &check->study->steps;
  StepIds ids = { 0 };

  for (int32_t i = 0; i < steps->count; i++)
    {
      if (check->concerns_step[i] && steps->step[i] != MSP_NULL_I32)
        MSP_PUSH (check->study->run, &ids, steps->step[i]);
      check->concerns_step[i] = false;
    }
  return ids;
}

static bool
append_sentence (MspRun *run, MspBuffer *buffer, const char *sentence)
{
  if (sentence != NULL)
    msp_append_item (run, buffer, " ", sentence);
  return sentence != NULL;
}

bool
check_append_text (Check *check, MspBuffer *buffer, const char *key, const MspField *fields,
                   uint32_t n_fields)
{
  MspRun *run = check->study->run;
  const char *id = msp_format (run, "advisor.%s.%s", check->rule_id, key);

  return append_sentence (run, buffer, run->host->text (run, id, fields, n_fields));
}

static bool
has_no_step_marks (const Study *study)
{
  return study->steps.count == 1 && study->steps.step[0] == MSP_NULL_I32;
}

static const char *
compose_remedy (Check *check, const Advice *advice, const MspField *fields, uint32_t n_fields)
{
  MspRun *run = check->study->run;
  MspBuffer remedy = { 0 };

  if (advice->variant == NULL
      || !check_append_text (check, &remedy, msp_format (run, "%s.advice", advice->variant), fields,
                             n_fields))
    check_append_text (check, &remedy, "advice", fields, n_fields);
  append_sentence (run, &remedy, advice->more_advice);
  if (advice->gain_ns != MSP_NULL_I64 && has_no_step_marks (check->study))
    append_sentence (run, &remedy, run->host->text (run, "advisor.no-step-marks", NULL, 0));
  if (advice->source != NULL)
    append_sentence (run, &remedy, run->host->text (run, "advisor.source", fields, n_fields));
  return remedy.text;
}

void
check_report (Check *check, Advice advice, const MspField *evidence, uint32_t n_evidence)
{
  const Study *study = check->study;
  MspRun *run = study->run;
  double step_share = study_share (study, advice.gain_ns);
  StepIds steps = take_marked_steps (check);
  Fields fields = { 0 };

  for (uint32_t i = 0; i < n_evidence; i++)
    MSP_PUSH (run, &fields, evidence[i]);
  if (!isnan (step_share))
    MSP_PUSH (run, &fields, (MspField){ "step_share", msp_real (step_share) });
  if (advice.source != NULL)
    MSP_PUSH (run, &fields, (MspField){ "source", msp_text (advice.source) });

  MspFinding finding = {
    .id = msp_format (run, "advisor.%s", check->rule_id),
    .subject = advice.subject,
    .variant = advice.variant,
    .severity = isnan (step_share) ? advice.severity : check_severity (check, step_share),
    .recoverable_us = study_per_step_us (study, advice.gain_ns),
    .steps = steps.items,
    .n_steps = (uint32_t)steps.count,
    .table = advice.table,
    .remedy = compose_remedy (check, &advice, fields.items, (uint32_t)fields.count),
  };
  msp_add_finding (run, finding, fields.items, (uint32_t)fields.count);
  check->finding_count++;
}
