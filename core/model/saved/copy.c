/* Takes one profile out of a saved model. Each batch of rows is read into private memory, checked
 * there while it is in the cache, and passed on from there, so what is used is what was checked. */
#include "core/base/threads.h"
#include "core/model/resolve.h"
#include "core/model/saved/directory.h"
#include "core/model/saved/rules.h"
#include "core/model/seal.h"

#include <errno.h>
#include <string.h>

#define BATCH_ROWS 8192

/* The host itself reads these small ones, whatever the analyzers need. */
#define BASIC_TABLES                                                                               \
  (MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_METADATA)                            \
   | MSP_TABLE_BIT (MSP_TABLE_GROUP_MEMBERS) | MSP_TABLE_BIT (MSP_TABLE_FILES))

typedef struct {
  const MspSavedColumn *column; /* NULL if it is not read */
  const MspSavedPiece *piece;
  guint64 offset;
} Source;

typedef struct {
  const MspSaved *saved;
  const MspSavedEntry *entry;
  Source sources[MSP_N_TABLES][MSP_BLOCK_MAX_COLUMNS];
  MspBlock header;
  guint32 text_count;
  guint jobs;
  MspDraft *draft;            /* always has the texts */
  gboolean fills_draft;       /* the rows go there too */
  const MspBlockPlace *place; /* or here; or, with neither, nowhere */
} Copy;

static void
copy_free (Copy *self)
{
  msp_draft_free (self->draft);
  g_free (self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Copy, copy_free)

/* Links are followed, but not into `host_events`: it is the largest table, and readers too leave
 * it out when nobody asks for it. */
static MspTableSet
add_linked_tables (MspTableSet tables)
{
  for (MspTableSet before = 0; before != tables;)
    {
      before = tables;
      for (MspTableId table = 0; table < MSP_N_TABLES; table++)
        for (guint i = 0;
             (before & MSP_TABLE_BIT (table)) && i < msp_table_schema (table)->n_columns; i++)
          {
            const MspColumnSchema *column = &msp_table_schema (table)->columns[i];
            int target = column->type == MSP_TYPE_ROW ? msp_table_find (column->detail) : -1;

            if (target >= 0 && target != MSP_TABLE_HOST_EVENTS)
              tables |= MSP_TABLE_BIT (target);
          }
    }
  return tables;
}

static void
find_sources (Copy *self, MspTableSet tables)
{
  guint64 offset = self->entry->offset + self->entry->text_bytes;

  for (gsize i = 0; i < self->entry->piece_count; offset += self->entry->pieces[i++].size_bytes)
    {
      const MspSavedPiece *piece = &self->entry->pieces[i];
      const MspSavedColumn *column =
          &g_array_index (self->saved->columns, MspSavedColumn, piece->column);

      if (column->table < 0 || (tables & MSP_TABLE_BIT (column->table)) == 0)
        continue;
      self->header.tables[column->table].row_count = piece->row_count;
      if (column->position < 0)
        continue;

      const MspColumnSchema *ours = &msp_table_schema (column->table)->columns[column->position];
      if (ours->type == MSP_TYPE_ROW
          && (tables & MSP_TABLE_BIT (msp_table_find (ours->detail))) == 0)
        continue;
      self->sources[column->table][column->position] = (Source){ column, piece, offset };
      self->header.tables[column->table].columns_with_values |= (guint64)1 << column->position;
    }
}

/* Interning proves what MspStrings promises: valid UTF-8, and no text twice. */
static gboolean
read_texts (Copy *self, GError **error)
{
  const MspSavedEntry *entry = self->entry;
  g_autofree char *texts = g_try_malloc (entry->text_bytes);

  if (texts == NULL)
    return msp_saved_refuse (self->saved, "texts", "malformed", error);
  if (!msp_saved_read (self->saved, entry->offset, texts, entry->text_bytes, error)
      || !msp_saved_compare_checksums (self->saved, "texts",
                                       msp_saved_checksum (0, texts, entry->text_bytes),
                                       entry->text_checksum, error))
    return FALSE;

  gboolean is_sound = texts[0] == '\0' && texts[entry->text_bytes - 1] == '\0';
  self->text_count = 1;
  for (gsize at = 1; is_sound && at < entry->text_bytes; at += strlen (texts + at) + 1)
    is_sound = msp_draft_intern (self->draft, texts + at) == self->text_count++;
  return (is_sound && msp_string_pool_repair_count (self->draft->strings) == 0)
         || msp_saved_refuse (self->saved, "texts", "malformed", error);
}

static Copy *
copy_new (const MspSaved *saved, guint index, MspTableSet tables, GError **error)
{
  g_autoptr (Copy) self = g_new0 (Copy, 1);

  self->saved = saved;
  self->entry = &g_array_index (saved->entries, MspSavedEntry, index);
  self->draft = msp_draft_new ();
  find_sources (self, add_linked_tables (tables | BASIC_TABLES));
  if (self->header.tables[MSP_TABLE_STEPS].row_count == 0)
    {
      msp_saved_refuse (saved, "steps", "null", error);
      return NULL;
    }
  return read_texts (self, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
translate_labels (const MspSavedColumn *column, guint8 *values, gsize count)
{
  guint8 highest = 0;

  for (gsize i = 0; i < count; i++)
    {
      highest = MAX (highest, values[i]);
      values[i] = column->labels[values[i]];
    }
  return highest < column->label_count;
}

static gboolean
read_batch (const Copy *self, const MspBatch *batch, guint64 *checksums, GError **error)
{
  const MspTableSchema *schema = msp_table_schema (batch->table);

  for (guint i = 0; i < schema->n_columns; i++)
    {
      const Source *source = &self->sources[batch->table][i];
      gsize size = msp_type_size (schema->columns[i].type);
      gboolean is_last =
          batch->first_row + batch->row_count == self->header.tables[batch->table].row_count;

      if (batch->values[i] == NULL)
        continue;
      if (!msp_saved_read (self->saved, source->offset + batch->first_row * size, batch->values[i],
                           batch->row_count * size, error))
        return FALSE;
      checksums[i] = msp_saved_checksum (checksums[i], batch->values[i], batch->row_count * size);
      if (is_last
          && !msp_saved_compare_checksums (self->saved, source->column->name, checksums[i],
                                           source->piece->checksum, error))
        return FALSE;
      if (source->column->labels != NULL
          && !translate_labels (source->column, batch->values[i], batch->row_count))
        return msp_saved_refuse (self->saved, source->column->name, "reference", error);
    }
  return TRUE;
}

static gboolean
check_batch (const Copy *self, MspRules *rules, const MspBatch *batch, GError **error)
{
  const MspTableSchema *schema = msp_table_schema (batch->table);
  guint column = 0;
  const char *fault = msp_rules_check (rules, batch, &column);

  if (fault == NULL)
    return TRUE;

  g_autofree char *name = g_strconcat (schema->name, ".", schema->columns[column].name, NULL);
  return msp_saved_refuse (self->saved, name, fault, error);
}

static void
add_to_draft (MspDraft *draft, const MspBatch *batch)
{
  const MspTableSchema *schema = msp_table_schema (batch->table);

  for (gsize row = 0; row < batch->row_count; row++)
    {
      char *added = msp_draft_add_row (draft, batch->table);

      for (guint i = 0; i < schema->n_columns; i++)
        if (batch->values[i] != NULL)
          {
            gsize size = msp_type_size (schema->columns[i].type);

            memcpy (added + schema->columns[i].row_offset, (char *)batch->values[i] + row * size,
                    size);
          }
    }
}

static gboolean
write_to_block (const Copy *self, const MspBatch *batch)
{
  const MspTableSchema *schema = msp_table_schema (batch->table);

  for (guint i = 0; i < schema->n_columns; i++)
    {
      gsize size = msp_type_size (schema->columns[i].type);
      guint64 offset = self->header.tables[batch->table].column_offsets[i];

      if (batch->values[i] != NULL
          && !msp_seal_write_at (self->place, offset + batch->first_row * size, batch->values[i],
                                 batch->row_count * size))
        return FALSE;
    }
  return TRUE;
}

/* A failure to write leaves @error unset, as MspBlockWriteFunc asks. */
static gboolean
copy_table (const Copy *self, MspRules *rules, MspTableId table, GError **error)
{
  guint n_columns = msp_table_schema (table)->n_columns;
  gsize row_count = self->header.tables[table].row_count;
  gsize batch_rows = MIN (BATCH_ROWS, row_count);
  g_autofree gint64 *room = g_new (gint64, batch_rows * n_columns);
  guint64 checksums[MSP_BLOCK_MAX_COLUMNS] = { 0 };
  MspBatch batch = { table };

  for (guint i = 0; i < n_columns; i++)
    batch.values[i] = self->sources[table][i].column != NULL ? room + i * batch_rows : NULL;

  for (; batch.first_row < row_count; batch.first_row += batch_rows)
    {
      batch.row_count = MIN (batch_rows, row_count - batch.first_row);
      if (!read_batch (self, &batch, checksums, error) || !check_batch (self, rules, &batch, error)
          || (self->place != NULL && !write_to_block (self, &batch)))
        return FALSE;
      if (self->fills_draft)
        add_to_draft (self->draft, &batch);
    }
  return TRUE;
}

/* The tables are copied in two lanes of about equal size, which two threads can share. */
typedef struct {
  const Copy *copy;
  gboolean wants_errors; /* wording one takes far longer than a fuzzer's round */
  gint next;
  struct {
    gboolean is_done;
    int write_errno;
    GError *error;
  } results[2];
} Lanes;

static gboolean
copy_lane (const Copy *self, gboolean has_events, GError **error)
{
  g_auto (MspRules) rules = { &self->header, self->text_count };
  gboolean is_done = !has_events || copy_table (self, &rules, MSP_TABLE_HOST_EVENTS, error);

  for (MspTableId table = 0; table < MSP_N_TABLES && is_done; table++)
    if (table != MSP_TABLE_HOST_EVENTS && msp_rules_need_events (table) == has_events)
      is_done = copy_table (self, &rules, table, error);
  return is_done;
}

static gpointer
copy_some (gpointer lanes)
{
  Lanes *self = lanes;

  for (gsize i; (i = (gsize)g_atomic_int_add (&self->next, 1)) < G_N_ELEMENTS (self->results);)
    {
      self->results[i].is_done =
          copy_lane (self->copy, i == 0, self->wants_errors ? &self->results[i].error : NULL);
      self->results[i].write_errno = errno;
    }
  return NULL;
}

static gboolean
copy_tables (const Copy *self, GError **error)
{
  Lanes lanes = { self, error != NULL };

  msp_run_on_threads (copy_some, &lanes, MIN (self->jobs, G_N_ELEMENTS (lanes.results)));

  gsize told = lanes.results[0].is_done ? 1 : 0;
  g_clear_error (&lanes.results[1 - told].error);
  if (lanes.results[told].error != NULL)
    g_propagate_error (error, lanes.results[told].error);
  errno = lanes.results[told].write_errno;
  return lanes.results[told].is_done;
}

static gboolean
write_block (const MspBlockPlace *place, gpointer copy, GError **error)
{
  Copy *self = copy;

  self->place = place;
  msp_seal_allocate (place, &self->header, 0, self->header.size_bytes);
  return copy_tables (self, error) && msp_seal_finish (place, &self->header, self->draft->strings);
}

MspProfile *
msp_saved_copy (const MspSaved *saved, guint index, const MspSavedChoice *choice, MspModel *model,
                const MspProfile *profile, GError **error)
{
  g_autoptr (Copy) self = copy_new (saved, index, choice->tables, error);

  if (self == NULL)
    return NULL;
  self->jobs = choice->jobs;
  if (choice->steps == NULL)
    {
      msp_seal_lay_out (&self->header, self->draft->strings);
      return msp_model_add_written (model, profile, self->header.size_bytes, write_block, self,
                                    error);
    }

  /* Dropping rows changes every link, which drafts know how to do. */
  self->fills_draft = TRUE;
  if (!copy_tables (self, error))
    return NULL;
  msp_draft_keep_steps (self->draft, choice->steps);
  return self->draft->steps.count > 0 ? msp_model_add (model, profile, self->draft, error)
                                      : msp_model_add_left_out (model, profile);
}

/* Their values mean nothing to this release, but their bytes can still be seen to be whole. */
static gboolean
check_unknown_pieces (const MspSaved *saved, const MspSavedEntry *entry, GError **error)
{
  guint64 offset = entry->offset + entry->text_bytes;
  char bytes[BATCH_ROWS];

  for (gsize i = 0; i < entry->piece_count; offset += entry->pieces[i++].size_bytes)
    {
      const MspSavedPiece *piece = &entry->pieces[i];
      const MspSavedColumn *column = &g_array_index (saved->columns, MspSavedColumn, piece->column);
      guint64 checksum = 0;

      if (column->position >= 0)
        continue;
      for (guint64 done = 0; done < piece->size_bytes; done += sizeof bytes)
        {
          gsize size_bytes = MIN (sizeof bytes, piece->size_bytes - done);

          if (!msp_saved_read (saved, offset + done, bytes, size_bytes, error))
            return FALSE;
          checksum = msp_saved_checksum (checksum, bytes, size_bytes);
        }
      if (!msp_saved_compare_checksums (saved, column->name, checksum, piece->checksum, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_saved_check (const MspSaved *saved, guint index, GError **error)
{
  g_autoptr (Copy) self = copy_new (saved, index, MSP_ALL_TABLES, error);

  return self != NULL && copy_tables (self, error)
         && check_unknown_pieces (saved, self->entry, error);
}
