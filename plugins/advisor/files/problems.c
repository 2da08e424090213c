#include "files/problems.h"

#include <math.h>

static const char *
text_at (MspRun *run, const MspTable *table, const char *column, size_t row)
{
  const MspTextId *ids = msp_column_values (run, table, column, MSP_TYPE_TEXT);

  return msp_string (run->host->strings (table), ids[row]);
}

static Problem *
read_findings (MspRun *run, const char *analyzer, const MspTable *table)
{
  size_t count = msp_row_count (run, table);
  const int64_t *severities = msp_column_values (run, table, "severity", MSP_TYPE_I64);
  const double *times_us = msp_column_values (run, table, "recoverable_us", MSP_TYPE_F64);
  Problem *problems = MSP_NEW (run, Problem, count);

  for (size_t i = 0; i < count; i++)
    problems[i] = (Problem){ analyzer,
                             text_at (run, table, "id", i),
                             text_at (run, table, "title", i),
                             text_at (run, table, "remedy", i),
                             text_at (run, table, "table", i),
                             severities[i],
                             times_us[i],
                             NAN,
                             NAN,
                             NAN };
  return problems;
}

static void
read_evidence (MspRun *run, const char *analyzer, Problem *problems)
{
  const MspTable *table =
      run->host->result_table (run, analyzer, MSP_FROM_REPORT, MSP_EVIDENCE_TABLE);
  const MspValue *count_names = msp_value_at (msp_settings (run), "count_evidence");
  const int64_t *findings = msp_column_values (run, table, "finding", MSP_TYPE_I64);
  const double *numbers = msp_column_values (run, table, "number", MSP_TYPE_F64);

  for (size_t i = 0; i < msp_row_count (run, table); i++)
    {
      Problem *problem = &problems[findings[i]];
      const char *name = text_at (run, table, "name", i);

      if (msp_equals (name, "step_share"))
        problem->step_share = numbers[i];
      else if (msp_equals (name, "time_us"))
        problem->time_us = numbers[i];
      else if (isnan (problem->count) && msp_matches_any (count_names, name, msp_equals))
        problem->count = numbers[i];
    }
}

static int
compare_worth (const void *left, const void *right)
{
  const Problem *a = left;
  const Problem *b = right;
  int by_time = MSP_COMPARE (fmax (b->recoverable_us, -1), fmax (a->recoverable_us, -1));

  return by_time != 0 ? by_time : MSP_COMPARE (b->severity, a->severity);
}

/* The summary opens the sheet, and trivia ends it. */
static int
compare_places (const void *left, const void *right)
{
  const Problem *a = left;
  const Problem *b = right;
  int order =
      msp_equals (b->id, "advisor.overall-summary") - msp_equals (a->id, "advisor.overall-summary");

  if (order == 0)
    order = (a->severity == MSP_SEVERITY_INFO) - (b->severity == MSP_SEVERITY_INFO);
  return order != 0 ? order : compare_worth (a, b);
}

static void
fold_analyzer (MspRun *run, const char *analyzer, Problems *folded)
{
  const MspTable *table =
      run->host->result_table (run, analyzer, MSP_FROM_REPORT, MSP_FINDINGS_TABLE);
  size_t first = folded->count;
  MspIndex keys = { 0 };

  if (table == NULL)
    return;

  Problem *problems = read_findings (run, analyzer, table);
  read_evidence (run, analyzer, problems);
  for (size_t i = 0; i < msp_row_count (run, table); i++)
    {
      const char *key =
          msp_format (run, "%s\n%s", problems[i].id, text_at (run, table, "subject", i));
      size_t number = first + msp_index_add_text (run, &keys, key);

      if (folded->items == NULL || number == folded->count)
        MSP_PUSH (run, folded, problems[i]);
      else if (compare_worth (&problems[i], &folded->items[number]) < 0)
        folded->items[number] = problems[i];
    }
}

Problems
problems_gather (MspRun *run, const char *const *analyzers)
{
  Problems problems = { 0 };

  for (; *analyzers != NULL; analyzers++)
    fold_analyzer (run, *analyzers, &problems);
  msp_sort (run, problems.items, problems.count, sizeof (Problem), compare_places);
  return problems;
}
