/* Only what is needed to read the plugin's structs is checked here; the host checks their sense. */
#include "core/host/result-table.h"
#include "core/host/worker/call.h"
#include "core/host/worker/sized.h"

static void
check_array (const void *items, guint64 count, const char *function)
{
  if (items == NULL && count > 0)
    msp_misuse ("%s: an array is NULL, but its count is not 0", function);
}

/* What is refused today is free to get a meaning later. */
static void
check_unused (guint32 bits, const char *function)
{
  if (bits != 0)
    msp_misuse ("%s: unknown flags and `reserved` must be 0", function);
}

void
msp_check_fields (const MspField *fields, guint32 n_fields, const char *function)
{
  check_array (fields, n_fields, function);
  for (guint32 i = 0; i < n_fields; i++)
    {
      MspCell value = fields[i].value;

      if (fields[i].name == NULL)
        msp_misuse ("%s: a field has no name", function);
      if (value.type != MSP_TYPE_NULL && value.type != MSP_TYPE_I64 && value.type != MSP_TYPE_F64
          && value.type != MSP_TYPE_BOOL && (value.type != MSP_TYPE_TEXT || value.as.text == NULL))
        msp_misuse ("%s: the field '%s' holds no valid cell", function, fields[i].name);
    }
}

static GVariant *
checked_fields (const MspField *fields, guint32 n_fields, const char *function)
{
  msp_check_fields (fields, n_fields, function);
  return msp_wire_fields (fields, n_fields);
}

static GVariant *
checked_ids (const gint32 *ids, guint32 count)
{
  check_array (ids, count, "add_finding");
  return g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, ids, count, sizeof (gint32));
}

/* As a tree of values an item takes ten times the memory. */
static void
add_serialised (GVariantBuilder *list, GVariant *item)
{
  g_variant_get_data (item);
  g_variant_builder_add_value (list, item);
}

static void
explain (MspRun *run, const char *id, const MspField *fields, uint32_t n_fields)
{
  MspCall *call = msp_call_of (run);

  g_clear_pointer (&call->reason, g_variant_unref);
  call->reason = g_variant_ref_sink (
      g_variant_new ("(@s@*)", msp_wire_text (id), checked_fields (fields, n_fields, "explain")));
}

/* It would pass for one about the target's rank of that number, and fold into the target's own. */
static void
check_concerns_target (const MspCall *call)
{
  if (call->profile_index != MSP_FROM_REDUCE
      && msp_model_profile (call->session->model, call->profile_index)->role != MSP_ROLE_TARGET)
    msp_misuse ("add_finding: findings are about the target, so in map add them only if "
                "profile->role is MSP_ROLE_TARGET");
}

static void
add_finding (MspRun *run, const MspFinding *given)
{
  MspFinding finding;

  msp_copy_sized (&finding, sizeof finding, given, "MspFinding", MSP_MESSAGE_MISUSED);
  check_concerns_target (msp_call_of (run));
  check_unused ((finding.flags & ~(guint32)MSP_FINDING_BOUNDS_RANKS) | finding.reserved,
                "add_finding");
  add_serialised (
      &msp_call_of (run)->findings,
      g_variant_new (
          "(uu@*@*@*@*@*@*@*@*@*@*)", finding.severity, finding.flags, msp_wire_text (finding.id),
          msp_wire_optional_text (finding.subject), msp_wire_optional_text (finding.variant),
          msp_wire_optional_text (finding.table), msp_wire_optional_text (finding.title),
          msp_wire_optional_text (finding.remedy), msp_wire_cell (finding.recoverable_us),
          checked_fields (finding.evidence, finding.n_evidence, "add_finding"),
          checked_ids (finding.ranks, finding.n_ranks),
          checked_ids (finding.steps, finding.n_steps)));
}

static void
add_note (MspRun *run, const MspNote *given)
{
  MspNote note;

  msp_copy_sized (&note, sizeof note, given, "MspNote", MSP_MESSAGE_MISUSED);
  add_serialised (&msp_call_of (run)->notes,
                  g_variant_new ("(u@*@*@*)", note.level, msp_wire_text (note.code),
                                 msp_wire_optional_text (note.message),
                                 checked_fields (note.fields, note.n_fields, "add_note")));
}

static MspTableWriter *
add_table (MspRun *run, const MspTableSpec *given)
{
  MspTableSpec spec;

  msp_copy_sized (&spec, sizeof spec, given, "MspTableSpec", MSP_MESSAGE_MISUSED);
  check_array (spec.columns, spec.n_columns, "add_table");
  check_unused (spec.flags & ~(guint32)(MSP_TABLE_IN_REPORT | MSP_TABLE_OMIT_IF_EMPTY),
                "add_table");
  if (spec.column_size < offsetof (MspColumnSpec, unit))
    msp_misuse ("add_table: set column_size to sizeof (MspColumnSpec)");

  g_autofree MspColumnSpec *columns = g_new (MspColumnSpec, spec.n_columns);

  for (gsize i = 0; i < spec.n_columns; i++)
    {
      msp_copy_prefix (&columns[i], sizeof columns[i],
                       (const char *)spec.columns + i * spec.column_size, spec.column_size);
      check_unused (columns[i].reserved, "add_table");
    }

  MspTableBuilder *builder = msp_table_builder_new (spec.name, spec.flags, columns, spec.n_columns);

  g_ptr_array_add (msp_call_of (run)->writers, builder);
  return (MspTableWriter *)builder;
}

static void
add_row (MspTableWriter *table, const MspCell *cells, uint32_t n_cells)
{
  GError *error = NULL;

  if (table == NULL || cells == NULL)
    msp_misuse ("add_row: the table or the cells are NULL");
  if (!msp_table_builder_add_row ((MspTableBuilder *)table, cells, n_cells, &error))
    msp_misuse ("add_row: %s", error->message);
}

static void
add_export (MspRun *run, const MspExport *given)
{
  MspExport file;

  msp_copy_sized (&file, sizeof file, given, "MspExport", MSP_MESSAGE_MISUSED);
  check_array (file.bytes, file.n_bytes, "add_export");
  g_variant_builder_add (
      &msp_call_of (run)->exports, "(u@*@*@*@*@*)", file.kind, msp_wire_text (file.path),
      msp_wire_texts (file.tables),
      g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, file.bytes, file.n_bytes, 1),
      msp_wire_optional_text (file.source), msp_wire_optional_text (file.script));
}

static void
add_chart (MspRun *run, const MspChart *given)
{
  MspChart chart;

  msp_copy_sized (&chart, sizeof chart, given, "MspChart", MSP_MESSAGE_MISUSED);
  check_unused ((chart.flags & ~(guint32)MSP_CHART_LOW_IS_BAD) | chart.reserved, "add_chart");
  g_variant_builder_add (&msp_call_of (run)->charts, "(uu@*@*@*@*@*@*@*@*@*)", chart.kind,
                         chart.flags, msp_wire_text (chart.id), msp_wire_text (chart.table),
                         msp_wire_optional_text (chart.title), msp_wire_optional_text (chart.x),
                         msp_wire_optional_text (chart.y), msp_wire_optional_text (chart.label),
                         msp_wire_optional_text (chart.group), msp_wire_texts (chart.values),
                         msp_wire_texts (chart.findings));
}

void
msp_emitting_install (MspHost *host)
{
  host->explain = explain;
  host->add_finding = add_finding;
  host->add_note = add_note;
  host->add_table = add_table;
  host->add_row = add_row;
  host->add_export = add_export;
  host->add_chart = add_chart;
}

void
msp_emitting_begin (MspCall *call)
{
  g_variant_builder_init (&call->findings, G_VARIANT_TYPE ("a" MSP_WIRE_FINDING));
  g_variant_builder_init (&call->notes, G_VARIANT_TYPE ("a" MSP_WIRE_NOTE));
  g_variant_builder_init (&call->exports, G_VARIANT_TYPE ("a" MSP_WIRE_EXPORT));
  g_variant_builder_init (&call->charts, G_VARIANT_TYPE ("a" MSP_WIRE_CHART));
  call->writers = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_table_builder_free);
  explain (&call->run, NULL, NULL, 0);
}

static void
send_table (MspTableBuilder *builder)
{
  GError *error = NULL;
  g_autoptr (GVariant) table = msp_table_builder_end (builder, &error);

  if (table == NULL)
    msp_misuse ("%s", error->message);
  msp_link_send (MSP_MESSAGE_TABLE, table);
}

void
msp_emitting_end (MspCall *call, MspStatus status)
{
  g_autoptr (GVariant) reason_id = g_variant_get_child_value (call->reason, 0);
  g_autoptr (GVariant) reason_fields = g_variant_get_child_value (call->reason, 1);

  for (guint i = 0; status == MSP_OK && i < call->writers->len; i++)
    send_table (call->writers->pdata[i]);
  g_ptr_array_unref (call->writers);
  g_variant_unref (call->reason);
  msp_link_send (MSP_MESSAGE_DONE,
                 g_variant_new ("(u@*@*@*@*@*@*)", status, reason_id, reason_fields,
                                g_variant_builder_end (&call->findings),
                                g_variant_builder_end (&call->notes),
                                g_variant_builder_end (&call->exports),
                                g_variant_builder_end (&call->charts)));
}
