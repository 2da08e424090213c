/* Environment variables that are known to cost time. Only those that the profile records count. */
#include "rules.h"

#include <string.h>

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "variable", MSP_TYPE_TEXT },
  { "value", MSP_TYPE_TEXT },
  { "suggested", MSP_TYPE_TEXT },
};

static bool
is_objectionable (const MspValue *variable, const char *value, double number)
{
  const char *required_part = msp_text_at (variable, "if_lacks");

  if (*value == '\0')
    return msp_flag_at (variable, "if_unset");
  return msp_flag_at (variable, "if_set") || number < msp_number_at (variable, "if_below")
         || number == msp_number_at (variable, "if_equals")
         || (required_part != NULL && strstr (value, required_part) == NULL);
}

static MspSeverity
severity_of (const MspValue *variable)
{
  static const char *const names[] = { "info", "low", "medium", "high" };

  for (MspSeverity severity = 0; severity < MSP_N_ELEMENTS (names); severity++)
    if (msp_equals (msp_text_at (variable, "severity"), names[severity]))
      return severity;
  return MSP_SEVERITY_LOW;
}

static void
append_advice (Check *check, MspBuffer *advice, const MspValue *variable, const char *value)
{
  const MspField fields[] = {
    { "variable", msp_text (variable->key) },
    { "value", msp_text (value) },
    { "suggested", msp_text (msp_text_at (variable, "suggest")) },
  };
  const char *general_key = fields[2].value.type == MSP_TYPE_NULL ? "unset" : "set";

  if (!check_append_text (check, advice, variable->key, fields, MSP_N_ELEMENTS (fields)))
    check_append_text (check, advice, general_key, fields, MSP_N_ELEMENTS (fields));
}

/* The recorded value if it is objectionable, else NULL. */
static const char *
objectionable_value (const Study *study, const MspValue *variable)
{
  const char *key = msp_format (study->run, "env.%s", variable->key);
  const char *value = msp_metadata (study->run, study->profile, key);

  return value != NULL
                 && is_objectionable (variable, value,
                                      msp_metadata_number (study->run, study->profile, key))
             ? value
             : NULL;
}

const char *
find_variable_slowing_launches (const Study *study)
{
  const MspValue *variables = msp_value_at (study->settings, "env-vars.variables");

  for (uint32_t i = 0; variables != NULL && i < variables->n_items; i++)
    {
      const MspValue *variable = variables->items[i];
      const char *value = objectionable_value (study, variable);

      if (value != NULL && msp_flag_at (variable, "slows_launches"))
        return msp_format (study->run, "%s=%s", variable->key, value);
    }
  return NULL;
}

void
check_env_vars (Check *check)
{
  const Study *study = check->study;
  MspRun *run = study->run;
  const MspValue *variables = check_map (check, "variables");
  MspTableWriter *table = NULL;
  MspBuffer names = { 0 };
  MspBuffer advice = { 0 };
  MspSeverity severity = MSP_SEVERITY_INFO;

  for (uint32_t i = 0; i < variables->n_items; i++)
    {
      const MspValue *variable = variables->items[i];
      const char *value = objectionable_value (study, variable);

      if (value == NULL)
        continue;
      if (table == NULL)
        table = MSP_ADD_TABLE (run, "environment", MSP_TABLE_IN_REPORT, columns);
      MSP_ADD_ROW (run, table, study_rank (study), msp_text (variable->key), msp_text (value),
                   msp_text (msp_text_at (variable, "suggest")));
      msp_append_item (run, &names, ", ", variable->key);
      append_advice (check, &advice, variable, value);
      severity = MSP_MAX (severity, severity_of (variable));
    }

  if (table != NULL)
    check_report (check,
                  (Advice){ .subject = names.text,
                            .gain_ns = MSP_NULL_I64,
                            .severity = severity,
                            .table = "environment",
                            .more_advice = advice.text },
                  MSP_FIELDS ({ "variables", msp_text (names.text) }));
}
