#include "pack-rule.h"

#include "gain.h"
#include "host/blame.h"
#include "source.h"

#include <math.h>

typedef MSP_VEC (MspField) Fields;

typedef struct {
  Check *check;
  const MspValue *rule;
  Fields parameters;
  bool has_failed;
} Trial;

static MspCell
cell_of_value (const MspValue *value)
{
  if (value->kind == MSP_VALUE_TEXT)
    return msp_text (value->text);
  if (value->kind != MSP_VALUE_NUMBER && value->kind != MSP_VALUE_BOOL)
    return msp_null ();
  return fabs (value->number) < 1e15 && value->number == floor (value->number)
             ? msp_int ((int64_t)value->number)
             : msp_real (value->number);
}

static Fields
gather_parameters (const Check *check)
{
  const Study *study = check->study;
  Fields fields = { 0 };

  MSP_PUSH (study->run, &fields, (MspField){ "step_count", msp_int (study->steps.count) });
  MSP_PUSH (study->run, &fields, (MspField){ "steps_ns", msp_int (study->steps_ns) });
  for (uint32_t i = 0; check->settings != NULL && i < check->settings->n_items; i++)
    MSP_PUSH (
        study->run, &fields,
        (MspField){ check->settings->items[i]->key, cell_of_value (check->settings->items[i]) });
  return fields;
}

static void
fail (Trial *trial, const char *reason)
{
  if (!trial->has_failed)
    msp_add_note (trial->check->study->run, MSP_NOTE_FAILURE, "advisor.rule-failed",
                  MSP_FIELDS ({ "pack", msp_text (msp_text_at (trial->rule, "file")) },
                              { "rule", msp_text (trial->check->rule_id) },
                              { "reason", msp_text (reason) }));
  trial->has_failed = true;
}

/* No rows if it fails. */
static MspQueryRows
ask (Trial *trial, const char *key, const Fields *parameters)
{
  MspQuerySpec spec = {
    .text = msp_text_at (trial->rule, key),
    .parameters = parameters->items,
    .n_parameters = (uint32_t)parameters->count,
    .time_limit_s = msp_number_at (trial->check->study->settings, "query_time_limit_s"),
  };
  MspQueryRows rows = msp_query_with (trial->check->study->run, spec);

  if (rows.result->error != NULL)
    fail (trial, rows.result->error);
  return rows;
}

/* What to collect, or NULL if the data is there. */
static const char *
find_lack (Trial *trial)
{
  const Study *study = trial->check->study;
  MspRun *run = study->run;
  const MspValue *tables = msp_value_at (trial->rule, "tables");
  MspBuffer text = { 0 };

  if (msp_text_at (trial->rule, "needs") != NULL)
    {
      if (ask (trial, "needs", &trial->parameters).count == 0 && !trial->has_failed)
        check_append_text (trial->check, &text, "collect", NULL, 0);
      return text.text;
    }
  for (uint32_t i = 0; tables != NULL && i < tables->n_items; i++)
    {
      const char *name = tables->items[i]->text;

      if (msp_row_count (run, run->host->model_table (run, study->profile, name)) == 0)
        return run->host->text (
            run, "advisor.empty-table",
            MSP_FIELDS ({ "table", msp_text (name) },
                        { "advice", msp_text (run->host->text (
                                        run, msp_format (run, "collect.%s", name), NULL, 0)) }));
    }
  return NULL;
}

static MspIntervals
find_spans (Trial *trial, const Fields *fields)
{
  MspQueryRows rows = ask (trial, "spans", fields);
  MspIntervals spans = { 0 };

  for (size_t i = 0; i < rows.count; i++)
    {
      MspCell start = msp_rows_cell (&rows, i, "start_ns");
      double dur_ns = msp_rows_number (&rows, i, "dur_ns");
      int64_t end_ns;

      if (start.type == MSP_TYPE_F64 || start.type == MSP_TYPE_TEXT)
        fail (trial, "start_ns must be an integer");
      else if (start.type == MSP_TYPE_I64 && dur_ns > 0 && dur_ns < 1e18
               && !__builtin_add_overflow (start.as.integer, (int64_t)dur_ns, &end_ns))
        msp_intervals_add (trial->check->study->run, &spans, start.as.integer, (int64_t)dur_ns);
    }
  msp_intervals_merge (&spans);
  return spans;
}

static int64_t
find_gain_ns (Trial *trial, const MspQueryRows *rows, size_t row, const Fields *fields)
{
  const Study *study = trial->check->study;
  const char *part = msp_text_at (trial->rule, "part");
  bool has_spans = msp_text_at (trial->rule, "spans") != NULL;
  MspIntervals spans = has_spans ? find_spans (trial, fields) : (MspIntervals){ 0 };
  int64_t bound_ns = MSP_NULL_I64;

  if (part == NULL)
    return MSP_NULL_I64;
  if (!gain_in_named_part (study, part, has_spans ? &spans : NULL, &bound_ns))
    fail (trial, msp_format (study->run, "the ledger has no part '%s'", part));
  blame_mark_steps (trial->check, &spans);
  if (!msp_flag_at (trial->rule, "has_total") || bound_ns == MSP_NULL_I64)
    return bound_ns;

  double claim_ns = msp_rows_number (rows, row, "recoverable_ns");
  return isnan (claim_ns) ? MSP_NULL_I64 : (int64_t)fmax (0, fmin (claim_ns, (double)bound_ns));
}

/* The row that an `id` of SQL names, or MSP_NO_ROW. */
static int32_t
row_of_id (MspCell id, int32_t row_count)
{
  bool is_sound = id.type == MSP_TYPE_I64 && id.as.integer >= 0
                  && id.as.integer % MSP_IDS_PER_PROFILE < row_count;

  return is_sound ? (int32_t)(id.as.integer % MSP_IDS_PER_PROFILE) : MSP_NO_ROW;
}

static const char *
find_source (const Study *study, const MspQueryRows *rows, size_t row)
{
  int32_t kernel = row_of_id (msp_rows_cell (rows, row, "kernel_id"), study->kernels.count);

  if (kernel != MSP_NO_ROW)
    return source_of_kernel (study, kernel);
  return source_of_event (study,
                          row_of_id (msp_rows_cell (rows, row, "event_id"), study->events.count));
}

static bool
is_evidence (const char *column)
{
  static const char *const others[] = { "recoverable_ns", "kernel_id", "event_id", "step_share",
                                        "source" };

  for (size_t i = 0; i < MSP_N_ELEMENTS (others); i++)
    if (msp_equals (column, others[i]))
      return false;
  return true;
}

static void
report_row (Trial *trial, const MspQueryRows *rows, size_t row, const char *table)
{
  const Study *study = trial->check->study;
  const MspField *cells = msp_rows_fields (study->run, rows, row);
  MspCell subject = msp_rows_cell (rows, row, "subject");
  Fields fields = { 0 };

  for (uint32_t i = 0; i < rows->n_columns; i++)
    if (is_evidence (cells[i].name))
      MSP_PUSH (study->run, &fields, cells[i]);

  uint32_t n_evidence = (uint32_t)fields.count;
  for (size_t i = 0; i < trial->parameters.count; i++)
    MSP_PUSH (study->run, &fields, trial->parameters.items[i]);

  Advice advice = {
    .subject = subject.type == MSP_TYPE_TEXT ? subject.as.text : NULL,
    .gain_ns = find_gain_ns (trial, rows, row, &fields),
    .severity = (MspSeverity)msp_number_at (trial->rule, "severity"),
    .source = find_source (study, rows, row),
    .table = table,
  };

  if (subject.type == MSP_TYPE_I64)
    advice.subject = msp_format (study->run, "%lld", (long long)subject.as.integer);
  if (!trial->has_failed)
    check_report (trial->check, advice, fields.items, n_evidence);
}

/* The columns' types can differ from rank to rank, while a joined table's must not. So a column
 * whose name ends in a unit or is a count holds numbers, and every other one text. */
static MspColumnSpec
detail_column (const char *name)
{
  static const char *const units[] = { "us", "ns", "bytes", "share", "count" };

  for (const char *tail = name; *tail != '\0'; tail++)
    for (size_t i = 0; i < MSP_N_ELEMENTS (units) && (tail == name || tail[-1] == '_'); i++)
      if (msp_equals (tail, units[i]))
        return (MspColumnSpec){ name, i == 0 || i == 3 ? MSP_TYPE_F64 : MSP_TYPE_I64 };
  return (MspColumnSpec){ name, msp_equals (name, "step") ? MSP_TYPE_I64 : MSP_TYPE_TEXT };
}

static MspCell
convert (MspRun *run, MspCell cell, MspType type)
{
  if (cell.type == type || cell.type == MSP_TYPE_NULL)
    return cell;
  if (cell.type == MSP_TYPE_TEXT)
    return msp_null ();
  if (type == MSP_TYPE_I64)
    return fabs (cell.as.real) < 9e18 ? msp_int (llround (cell.as.real)) : msp_null ();
  if (type == MSP_TYPE_F64)
    return cell;
  return msp_text (cell.type == MSP_TYPE_F64
                       ? msp_format (run, "%.15g", cell.as.real)
                       : msp_format (run, "%lld", (long long)cell.as.integer));
}

/* Returns the table's name, or NULL. */
static const char *
emit_details (Trial *trial)
{
  const Study *study = trial->check->study;
  MspRun *run = study->run;

  if (msp_text_at (trial->rule, "details") == NULL)
    return NULL;

  MspQueryRows rows = ask (trial, "details", &trial->parameters);
  const char *name = msp_format (run, "%s-details", trial->check->rule_id);
  MspColumnSpec *columns = MSP_NEW (run, MspColumnSpec, rows.n_columns + 1);
  MspCell *cells = MSP_NEW (run, MspCell, rows.n_columns + 1);

  if (rows.count == 0)
    return NULL;
  columns[0] = (MspColumnSpec){ "rank", MSP_TYPE_I64 };
  cells[0] = study_rank (study);
  for (uint32_t i = 0; i < rows.n_columns; i++)
    columns[i + 1] = detail_column (rows.columns[i].name);

  MspTableWriter *table =
      msp_add_table (run, name, MSP_TABLE_IN_REPORT, columns, rows.n_columns + 1);
  for (size_t row = 0; row < check_row_limit (trial->check, rows.count); row++)
    {
      for (uint32_t i = 1; i <= rows.n_columns; i++)
        cells[i] = convert (run, msp_rows_cell (&rows, row, columns[i].name), columns[i].type);
      run->host->add_row (table, cells, rows.n_columns + 1);
    }
  return name;
}

static void
report_rows (Trial *trial)
{
  MspQueryRows rows = ask (trial, "query", &trial->parameters);

  if (rows.count == 0)
    return;

  const char *table = emit_details (trial);
  /* Without any finding the rule would pass for clear. */
  size_t count = MSP_MAX (check_row_limit (trial->check, rows.count), 1);

  for (size_t row = 0; row < count && !trial->has_failed; row++)
    report_row (trial, &rows, row, table);
}

const char *
pack_rule_run (Check *check, const MspValue *rule)
{
  const Study *study = check->study;
  const MspValue *platforms = msp_value_at (rule, "platforms");
  Trial trial = { check, rule, gather_parameters (check) };

  if (msp_text_at (rule, "query") == NULL || !(msp_number_at (rule, "severity") >= 0))
    {
      check->bad_setting = msp_format (study->run, "packs.%s", check->rule_id);
      return "failed";
    }
  if (platforms != NULL && !msp_matches_any (platforms, study->profile->platform, msp_equals))
    return "not-applicable";

  const char *lack = find_lack (&trial);
  if (lack != NULL)
    {
      msp_add_note (
          study->run, MSP_NOTE_MISSING_DATA, "advisor.rule-lacks-data",
          MSP_FIELDS ({ "rule", msp_text (check->rule_id) }, { "lack", msp_text (lack) }));
      return "no-data";
    }
  if (!trial.has_failed)
    report_rows (&trial);
  if (trial.has_failed)
    return "failed";
  return check->finding_count > 0 ? "found" : "clear";
}
