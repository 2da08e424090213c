#include "core/cli/plugin/values.h"

#include "core/report/report.h"
#include "core/report/text.h"

#include <math.h>

/* The least integer null is -2^31; the other is still past this after a division by 10^9. */
#define LEAST_TRACE 2e9
/* How far a number must lie outside those that its place holds without nulls. */
#define LEAST_EXCESS 1e3

typedef struct {
  const char *place; /* interned, such as `table gaps, gap_us` */
  const char *text;
  double number; /* NaN if it is none */
} Value;

struct MspValues {
  GStringChunk *strings;
  GArray *items;
};

static const char *
place_of (MspValues *self, const char *kind, const char *name, const char *part)
{
  g_autofree char *place = g_strdup_printf ("%s %s, %s", kind, name, part);

  return g_string_chunk_insert_const (self->strings, place);
}

static void
add (MspValues *self, const char *place, MspCell cell)
{
  char buffer[MSP_NUMBER_SIZE];
  Value value = { place, "null", NAN };

  if (cell.type == MSP_TYPE_TEXT)
    value.text = cell.as.text;
  else if (cell.type != MSP_TYPE_NULL)
    {
      value.text = msp_number_to_text (cell, buffer);
      value.number = cell.type == MSP_TYPE_F64 ? cell.as.real : (double)cell.as.integer;
    }
  value.text = g_string_chunk_insert (self->strings, value.text);
  g_array_append_val (self->items, value);
}

static void
add_fields (MspValues *self, const char *kind, const char *name, const MspField *fields,
            guint32 n_fields)
{
  for (guint32 i = 0; i < n_fields; i++)
    add (self, place_of (self, kind, name, fields[i].name), fields[i].value);
}

static void
add_finding (MspValues *self, const MspFinding *finding)
{
  add_fields (self, "finding", finding->id,
              MSP_FIELDS ({ "subject", msp_text (finding->subject) },
                          { "variant", msp_text (finding->variant) },
                          { "title", msp_text (finding->title) },
                          { "remedy", msp_text (finding->remedy) },
                          { "severity", msp_int (finding->severity) },
                          { "recoverable_us", finding->recoverable_us }));
  add_fields (self, "finding", finding->id, finding->evidence, finding->n_evidence);
  for (guint32 i = 0; i < finding->n_ranks; i++)
    add (self, place_of (self, "finding", finding->id, "ranks"), msp_int32 (finding->ranks[i]));
  for (guint32 i = 0; i < finding->n_steps; i++)
    add (self, place_of (self, "finding", finding->id, "steps"), msp_int32 (finding->steps[i]));
}

static void
add_tables (MspValues *self, const GPtrArray *tables)
{
  for (guint i = 0; i < tables->len; i++)
    {
      const MspResultTable *table = tables->pdata[i];

      add (self, place_of (self, "table", table->name, "rows"), msp_int ((gint64)table->n_rows));
      for (guint column = 0; column < table->n_columns; column++)
        {
          const char *place = place_of (self, "table", table->name, table->columns[column].name);

          for (guint64 row = 0; row < table->n_rows; row++)
            add (self, place, msp_result_table_cell (table, row, column));
        }
    }
}

static void
add_export (MspValues *self, const MspResultExport *file)
{
  g_autofree char *checksum =
      file->bytes != NULL ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA1, file->bytes) : NULL;

  add_fields (self, "file", file->path,
              MSP_FIELDS ({ "sha1", msp_text (checksum) }, { "script", msp_text (file->script) }));
  add_tables (self, file->tables);
}

MspValues *
msp_values_new (const MspOutcome *outcome)
{
  MspValues *self = g_new (MspValues, 1);

  *self = (MspValues){ g_string_chunk_new (4096), g_array_new (FALSE, FALSE, sizeof (Value)) };
  add (self, "status", msp_text (msp_status_name (outcome->status)));
  add_tables (self, outcome->tables);
  for (guint i = 0; i < outcome->findings->len; i++)
    add_finding (self, outcome->findings->pdata[i]);
  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const MspNote *note = &((const MspResultNote *)outcome->notes->pdata[i])->note;

      add (self, place_of (self, "note", note->code, "message"), msp_text (note->message));
      add_fields (self, "note", note->code, note->fields, note->n_fields);
    }
  for (guint i = 0; i < outcome->charts->len; i++)
    add (self, "chart", msp_text (((const MspChart *)outcome->charts->pdata[i])->id));
  for (guint i = 0; i < outcome->exports->len; i++)
    add_export (self, outcome->exports->pdata[i]);
  add (self, "end", msp_null ());
  return self;
}

void
msp_values_free (MspValues *self)
{
  g_string_chunk_free (self->strings);
  g_array_unref (self->items);
  g_free (self);
}

/* Each list ends in the same mark, so the shorter one differs before it runs out. */
char *
msp_values_find_difference (const MspValues *self, const MspValues *other)
{
  for (guint i = 0; i < MIN (self->items->len, other->items->len); i++)
    {
      const Value *one = &g_array_index (self->items, Value, i);
      const Value *another = &g_array_index (other->items, Value, i);

      if (!g_str_equal (one->place, another->place))
        return g_strdup_printf ("%s / %s", one->place, another->place);
      if (!g_str_equal (one->text, another->text))
        return g_strdup_printf ("%s: %.80s / %.80s", one->place, one->text, another->text);
    }
  return NULL;
}

typedef struct {
  double least; /* at most 0 */
  double most;  /* at least 0 */
} Range;

/* A place -> the Range of its numbers. */
static GHashTable *
measure_ranges (const MspValues *self)
{
  GHashTable *ranges = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (guint i = 0; i < self->items->len; i++)
    {
      const Value *value = &g_array_index (self->items, Value, i);

      if (!isfinite (value->number))
        continue;

      Range *range = g_hash_table_lookup (ranges, value->place);

      if (range == NULL)
        {
          range = g_new0 (Range, 1);
          g_hash_table_insert (ranges, (gpointer)value->place, range);
        }
      *range = (Range){ MIN (range->least, value->number), MAX (range->most, value->number) };
    }
  return ranges;
}

static gboolean
is_natural (double number, const Range *range)
{
  /* With nothing to go by, a large positive number may be a time of day or a size. */
  if (range == NULL)
    return number > 0;
  return number >= range->least * LEAST_EXCESS && number <= range->most * LEAST_EXCESS;
}

char *
msp_values_find_null_trace (const MspValues *self, const MspValues *sound)
{
  g_autoptr (GHashTable) ranges = measure_ranges (sound);

  for (guint i = 0; i < self->items->len; i++)
    {
      const Value *value = &g_array_index (self->items, Value, i);

      if (isfinite (value->number) && fabs (value->number) >= LEAST_TRACE
          && !is_natural (value->number, g_hash_table_lookup (ranges, value->place)))
        return g_strdup_printf ("%s: %s", value->place, value->text);
    }
  return NULL;
}
