#include "core/host/findings-table.h"

#include "core/host/result-table.h"

#include <msprof/plugin.h>

static const MspColumnSpec finding_columns[] = {
  { "id", MSP_TYPE_TEXT },      { "subject", MSP_TYPE_TEXT },
  { "severity", MSP_TYPE_I64 }, { "recoverable_us", MSP_TYPE_F64 },
  { "title", MSP_TYPE_TEXT },   { "remedy", MSP_TYPE_TEXT },
  { "table", MSP_TYPE_TEXT },
};

static const MspColumnSpec evidence_columns[] = {
  { "finding", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "number", MSP_TYPE_F64 },
  { "text", MSP_TYPE_TEXT },
};

char *
msp_finding_word (const MspFinding *finding, const char *part, const MspCatalogue *catalogue)
{
  g_autofree char *id = g_strjoin (".", finding->id, part, NULL);
  gboolean is_title = g_str_equal (part, "title");
  const char *pattern = NULL;

  if (finding->variant != NULL)
    {
      g_autofree char *variant_id = g_strjoin (".", finding->id, finding->variant, part, NULL);

      pattern = msp_catalogue_lookup (catalogue, variant_id);
    }
  if (pattern == NULL)
    pattern = msp_catalogue_lookup (catalogue, id);
  if (pattern == NULL)
    pattern = is_title ? finding->title : finding->remedy;
  if (pattern == NULL)
    pattern = is_title ? finding->id : "";
  return msp_catalogue_fill (catalogue, pattern, finding->evidence, finding->n_evidence);
}

static MspCell
number_of (MspCell cell)
{
  if (cell.type == MSP_TYPE_BOOL)
    return msp_int (cell.as.integer);
  return cell.type == MSP_TYPE_TEXT ? msp_null () : cell;
}

static void
add_finding (MspTableBuilder *builder, const MspFinding *finding, const MspCatalogue *catalogue)
{
  g_autofree char *title = msp_finding_word (finding, "title", catalogue);
  g_autofree char *remedy = msp_finding_word (finding, "remedy", catalogue);
  const MspCell cells[] = {
    msp_text (finding->id),
    msp_text (finding->subject),
    msp_int (finding->severity),
    number_of (finding->recoverable_us),
    msp_text (title),
    msp_text (remedy),
    msp_text (finding->table),
  };

  msp_table_builder_add_row (builder, cells, G_N_ELEMENTS (cells), NULL);
}

static void
add_evidence (MspTableBuilder *builder, const MspFinding *finding, guint number)
{
  for (guint32 i = 0; i < finding->n_evidence; i++)
    {
      MspCell value = finding->evidence[i].value;
      const MspCell cells[] = { msp_int (number), msp_text (finding->evidence[i].name),
                                number_of (value),
                                value.type == MSP_TYPE_TEXT ? value : msp_null () };

      msp_table_builder_add_row (builder, cells, G_N_ELEMENTS (cells), NULL);
    }
}

GVariant *
msp_findings_table (const MspOutcome *outcome, const char *name, const MspCatalogue *catalogue)
{
  gboolean is_evidence = g_str_equal (name, MSP_EVIDENCE_TABLE);

  if (!is_evidence && !g_str_equal (name, MSP_FINDINGS_TABLE))
    return NULL;

  g_autoptr (MspTableBuilder) builder =
      is_evidence
          ? msp_table_builder_new (name, 0, evidence_columns, G_N_ELEMENTS (evidence_columns))
          : msp_table_builder_new (name, 0, finding_columns, G_N_ELEMENTS (finding_columns));

  for (guint i = 0; i < outcome->findings->len; i++)
    if (is_evidence)
      add_evidence (builder, outcome->findings->pdata[i], i);
    else
      add_finding (builder, outcome->findings->pdata[i], catalogue);
  return msp_table_builder_end (builder, NULL);
}
