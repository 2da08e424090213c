#include "verdicts.h"

#define PARTIAL "verdicts"

/* A row for each piece of evidence. */
static const MspColumnSpec columns[] = {
  { "id", MSP_TYPE_TEXT },     { "variant", MSP_TYPE_TEXT }, { "severity", MSP_TYPE_I64 },
  { "weight", MSP_TYPE_I64 },  { "table", MSP_TYPE_TEXT },   { "name", MSP_TYPE_TEXT },
  { "integer", MSP_TYPE_I64 }, { "real", MSP_TYPE_F64 },     { "text", MSP_TYPE_TEXT },
};

typedef struct {
  Verdict verdict;
  const MspTable *partial; /* of the worst rank */
  int32_t worst_rank;
  MSP_VEC (int32_t) ranks;
} Folded;

typedef MSP_VEC (Folded) FoldedList;

static MspCell
if_of_type (MspCell cell, MspType type)
{
  return cell.type == type ? cell : msp_null ();
}

void
verdict_add (Study *study, Verdict verdict, const MspField *evidence, uint32_t n_evidence)
{
  if (study->verdicts == NULL)
    study->verdicts = MSP_ADD_TABLE (study->run, PARTIAL, 0, columns);
  for (uint32_t i = 0; i < n_evidence; i++)
    MSP_ADD_ROW (study->run, study->verdicts, msp_text (verdict.id), msp_text (verdict.variant),
                 msp_int (verdict.severity), msp_int (verdict.weight_bytes),
                 msp_text (verdict.table), msp_text (evidence[i].name),
                 if_of_type (evidence[i].value, MSP_TYPE_I64),
                 if_of_type (evidence[i].value, MSP_TYPE_F64),
                 if_of_type (evidence[i].value, MSP_TYPE_TEXT));
}

static const char *
text_in (MspRun *run, const MspTable *table, const char *column, size_t row)
{
  const MspTextId *ids = msp_column_values (run, table, column, MSP_TYPE_TEXT);

  return ids[row] != MSP_NULL_TEXT ? msp_string (run->host->strings (table), ids[row]) : NULL;
}

static int64_t
integer_in (MspRun *run, const MspTable *table, const char *column, size_t row)
{
  return ((const int64_t *)msp_column_values (run, table, column, MSP_TYPE_I64))[row];
}

static MspCell
value_in (MspRun *run, const MspTable *table, size_t row)
{
  const double *reals = msp_column_values (run, table, "real", MSP_TYPE_F64);
  const char *text = text_in (run, table, "text", row);
  int64_t integer = integer_in (run, table, "integer", row);

  if (text != NULL)
    return msp_text (text);
  return integer != MSP_NULL_I64 ? msp_int (integer) : msp_real (reals[row]);
}

static bool
is_worse (const Verdict *a, const Verdict *b)
{
  return a->severity != b->severity ? a->severity > b->severity : a->weight_bytes > b->weight_bytes;
}

static void
fold_partial (MspRun *run, FoldedList *list, MspIndex *ids, const MspTable *partial, int32_t rank)
{
  const char *previous_id = NULL;

  for (size_t row = 0; row < msp_row_count (run, partial); row++)
    {
      Verdict verdict = { text_in (run, partial, "id", row), text_in (run, partial, "variant", row),
                          (MspSeverity)integer_in (run, partial, "severity", row),
                          integer_in (run, partial, "weight", row),
                          text_in (run, partial, "table", row) };

      if (msp_equals (verdict.id, previous_id))
        continue;
      previous_id = verdict.id;

      size_t number = msp_index_add_text (run, ids, verdict.id);
      if (number >= list->count)
        MSP_PUSH (run, list, (Folded){ verdict, partial, rank });

      Folded *folded = &list->items[number];
      if (is_worse (&verdict, &folded->verdict))
        *folded = (Folded){ verdict, partial, rank, folded->ranks };
      if (rank != MSP_NULL_I32)
        MSP_PUSH (run, &folded->ranks, rank);
    }
}

/* With its placeholders, which the host fills. */
static const char *
template_of (MspRun *run, const char *id, const char *part, const char *detail)
{
  const char *key = msp_format (run, "%s.%s", id, part);
  const char *text = detail != NULL
                         ? run->host->text (run, msp_format (run, "%s.%s", key, detail), NULL, 0)
                         : NULL;

  return text != NULL ? text : run->host->text (run, key, NULL, 0);
}

static const char *
compose (MspRun *run, const MspFinding *finding, const char *part)
{
  const char *start = template_of (run, finding->id, part, finding->variant);
  MspBuffer text = { 0 };

  msp_append (run, &text, "%s", start != NULL ? start : finding->id);
  for (uint32_t i = 0; i < finding->n_evidence; i++)
    {
      const MspField *field = &finding->evidence[i];
      const char *clause =
          template_of (run, finding->id, msp_format (run, "%s+%s", part, field->name),
                       field->value.type == MSP_TYPE_TEXT ? field->value.as.text : NULL);

      if (clause != NULL && field->value.type != MSP_TYPE_NULL)
        msp_append (run, &text, "%s", clause);
    }
  return text.text;
}

void
add_worded_finding (MspRun *run, MspFinding finding, const MspField *evidence, uint32_t n_evidence)
{
  finding.evidence = evidence;
  finding.n_evidence = n_evidence;
  finding.title = compose (run, &finding, "claim");
  finding.remedy = compose (run, &finding, "advice");
  msp_add_finding (run, finding, evidence, n_evidence);
}

static void
report_folded (MspRun *run, const Folded *folded)
{
  const Verdict *verdict = &folded->verdict;
  MSP_VEC (MspField) evidence = { 0 };

  for (size_t row = 0; row < msp_row_count (run, folded->partial); row++)
    if (msp_equals (text_in (run, folded->partial, "id", row), verdict->id))
      MSP_PUSH (run, &evidence,
                (MspField){ text_in (run, folded->partial, "name", row),
                            value_in (run, folded->partial, row) });
  if (folded->ranks.count > 1)
    MSP_PUSH (run, &evidence, (MspField){ "worst_rank", msp_int32 (folded->worst_rank) });
  add_worded_finding (run,
                      (MspFinding){ .id = verdict->id,
                                    .variant = verdict->variant,
                                    .severity = verdict->severity,
                                    .table = verdict->table,
                                    .ranks = folded->ranks.items,
                                    .n_ranks = (uint32_t)folded->ranks.count },
                      evidence.items, (uint32_t)evidence.count);
}

void
verdicts_report (MspRun *run)
{
  FoldedList list = { 0 };
  MspIndex ids = { 0 };

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    fold_partial (run, &list, &ids, run->host->result_table (run, NULL, i, PARTIAL),
                  run->host->profile (run, i)->rank);
  for (size_t i = 0; i < list.count; i++)
    report_folded (run, &list.items[i]);
}
