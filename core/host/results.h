/* What became of one analyzer, as data for the report. All texts are valid UTF-8. */
#pragma once

#include <glib.h>
#include <msprof/results.h>

/* A columnar table. It is never changed, and is shared by reference. */
typedef struct {
  const char *name;
  guint32 flags;
  const MspColumnSpec *columns;
  guint n_columns;
  guint64 n_rows;
  /* For each column an array of gint64 (I64, BOOL), double or MspTextId, with the model's nulls. */
  const void *const *values;
  MspStrings strings;
} MspResultTable;

MspResultTable *msp_result_table_ref (MspResultTable *self);
void msp_result_table_unref (MspResultTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspResultTable, msp_result_table_unref)

/* Null or of the column's type. A text lives as long as the table. */
static inline MspCell
msp_result_table_cell (const MspResultTable *self, guint64 row, guint column)
{
  const void *values = self->values[column];
  MspType type = self->columns[column].type;

  if (type == MSP_TYPE_F64)
    return msp_real (((const double *)values)[row]);
  if (type == MSP_TYPE_TEXT)
    return msp_pooled_text (&self->strings, ((const MspTextId *)values)[row]);

  gint64 integer = ((const gint64 *)values)[row];
  return type == MSP_TYPE_BOOL && integer != MSP_NULL_I64 ? msp_bool (integer != 0)
                                                          : msp_int (integer);
}

typedef struct {
  MspNote note;
  gint32 rank; /* of the profile whose map wrote it, else MSP_NULL_I32 */
} MspResultNote;

typedef struct {
  MspExportKind kind;
  const char *path; /* checked to be relative and without `..` */
  GPtrArray
      *tables;   /* MspResultTable: one for CSV, none for bytes or a folder, else at least one */
  GBytes *bytes; /* NULL unless the kind is MSP_EXPORT_BYTES */
  const char *source; /* NULL unless the kind is MSP_EXPORT_DATABASE_COPY, like the next */
  const char *script;
} MspResultExport;

/* Worded as the catalogue's @id filled from @fields. If the catalogue has no such id, then @id is
 * itself the text. */
typedef struct {
  char *id;
  MspField *fields;
  guint32 n_fields;
} MspReason;

typedef enum {
  MSP_OUTCOME_OK,
  MSP_OUTCOME_SKIPPED, /* has only notes */
  MSP_OUTCOME_FAILED,  /* has nothing but its reason */
} MspOutcomeStatus;

/* The lists hold what the maps emitted, in profile order, and then what reduce did.
 * Findings and notes are not yet folded. */
typedef struct {
  char *name;
  char *version;
  gboolean is_requested; /* FALSE if it ran only because another one depends on it */
  MspOutcomeStatus status;
  MspReason reason;    /* its id is NULL when the status is OK */
  GPtrArray *findings; /* MspFinding; one from map that named no ranks has its profile's */
  GPtrArray *notes;    /* MspResultNote */
  GPtrArray *tables;   /* MspResultTable: those for the report, joined, with distinct names */
  GPtrArray *exports;  /* MspResultExport */
  GPtrArray *charts;   /* MspChart: with distinct ids, each fit for a table above that has rows */
  GPtrArray *tableless_charts; /* MspChart: left out for want of their table */
  GPtrArray *storage;          /* GVariant: the messages that the items above point into */
} MspOutcome;

/* An empty one whose status is OK. @findings and @notes release their items with g_free (). */
MspOutcome *msp_outcome_new (const char *name, const char *version);
void msp_outcome_free (MspOutcome *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspOutcome, msp_outcome_free)

/* Copies its arguments. */
void msp_reason_set (MspReason *self, const char *id, const MspField *fields, guint32 n_fields);
void msp_reason_clear (MspReason *self);

/* Copies its arguments, and drops what an outcome of @status does not keep. */
void msp_outcome_end (MspOutcome *self, MspOutcomeStatus status, const char *reason_id,
                      const MspField *fields, guint32 n_fields);

/* NULL if there is none. */
const MspResultTable *msp_outcome_find_table (const MspOutcome *self, const char *name);
