/* The checks of what one run would put into the report. */
#include "core/cli/plugin/subject.h"
#include "core/report/report.h"

#include <math.h>

static double
longest_step_us (const MspModel *model)
{
  double longest_us = NAN;

  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspBlock *block = msp_model_block (model, i);
      const gint64 *dur_ns = msp_block_values (block, MSP_TABLE_STEPS, "dur_ns");

      for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_STEPS); row++)
        if (dur_ns[row] != MSP_NULL_I64)
          longest_us = fmax (longest_us, (double)dur_ns[row] / 1e3);
    }
  return longest_us;
}

/* The name of what is wrong with @finding, or NULL. */
static const char *
judge_finding (const MspReportFinding *finding, const MspOutcome *outcome, double step_us)
{
  const MspFinding *given = finding->leader;
  MspCell time = given->recoverable_us;
  double time_us = time.type == MSP_TYPE_I64   ? (double)time.as.integer
                   : time.type == MSP_TYPE_F64 ? time.as.real
                                               : 0;
  g_autofree char *texts = g_strconcat (finding->title, " ", finding->remedy, NULL);

  if (*finding->title == '\0' || g_str_equal (finding->title, given->id))
    return "no-title";
  if (g_regex_match_simple ("\\{[a-z_]\\w*(:(ms|%|bytes))?\\}", texts, 0, 0))
    return "unfilled";
  if (time_us < 0 || time_us > step_us)
    return "recoverable";
  if (given->table != NULL && msp_outcome_find_table (outcome, given->table) == NULL)
    return "no-table";
  return NULL;
}

static void
check_findings (MspSubject *subject, const MspModel *model, MspOutcome *outcome, GHashTable *blamed)
{
  g_autoptr (GPtrArray) outcomes = g_ptr_array_new ();

  g_ptr_array_add (outcomes, outcome);

  g_autoptr (MspReport) report = msp_report_new (subject->options.catalogue, model, NULL, outcomes);
  double step_us = longest_step_us (model);

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];
      const MspFinding *given = finding->leader;
      const char *fault = judge_finding (finding, outcome, step_us);

      if (fault != NULL && g_hash_table_add (blamed, g_strdup (given->id)))
        msp_verdicts_fail (
            subject->verdicts, fault,
            MSP_FIELDS ({ "id", msp_text (given->id) }, { "title", msp_text (finding->title) },
                        { "remedy", msp_text (finding->remedy) },
                        { "table", msp_text (given->table) }, { "time_us", given->recoverable_us },
                        { "step_us", msp_real (step_us) }));
    }
}

static void
check_notes (MspSubject *subject, const MspOutcome *outcome, GHashTable *blamed)
{
  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const MspNote *note = &((const MspResultNote *)outcome->notes->pdata[i])->note;
      g_autofree char *id = g_strconcat ("diagnostic.", note->code, NULL);

      if (note->message == NULL && msp_catalogue_lookup (subject->options.catalogue, id) == NULL
          && g_hash_table_add (blamed, g_strdup (id)))
        msp_verdicts_fail (subject->verdicts, "no-note-text",
                           MSP_FIELDS ({ "code", msp_text (note->code) }));
    }
}

/* No fault, since a table may be there only on other profiles; but one never yet drawn is often a
 * slip. */
static void
remark_on_charts (MspSubject *subject, const MspOutcome *outcome, GHashTable *blamed)
{
  for (guint i = 0; i < outcome->charts->len; i++)
    g_hash_table_add (
        blamed, g_strconcat ("chart.", ((const MspChart *)outcome->charts->pdata[i])->id, NULL));
  for (guint i = 0; i < outcome->tableless_charts->len; i++)
    {
      const MspChart *chart = outcome->tableless_charts->pdata[i];

      if (g_hash_table_add (blamed, g_strconcat ("chart.", chart->id, NULL)))
        msp_verdicts_remark (
            subject->verdicts, "chart-left-out",
            MSP_FIELDS ({ "id", msp_text (chart->id) }, { "table", msp_text (chart->table) }));
    }
}

void
msp_check_results (MspSubject *subject, const MspModel *model, MspOutcome *outcome,
                   GHashTable *blamed)
{
  check_findings (subject, model, outcome, blamed);
  check_notes (subject, outcome, blamed);
  remark_on_charts (subject, outcome, blamed);
}
