#include "core/model/saved/directory.h"

#include "core/base/error-text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A profile takes about 6 KB of it. */
#define MAX_DIRECTORY_BYTES ((guint64)1 << 30)
#define MAX_COLUMNS 65536
#define MAX_NAMED_UNKNOWN_COLUMNS 8

gboolean
msp_saved_has_magic (const void *head, gsize size_bytes)
{
  return size_bytes >= MSP_SAVED_MAGIC_BYTES
         && memcmp (head, MSP_SAVED_MAGIC, MSP_SAVED_MAGIC_BYTES) == 0;
}

gboolean
msp_saved_refuse (const MspSaved *self, const char *part, const char *fault, GError **error)
{
  if (error == NULL)
    return FALSE;

  g_autofree char *id = g_strconcat ("saved.fault.", fault, NULL);
  g_autofree char *cause = msp_error_text (id, MSP_FIELDS ({ "part", msp_text (part) }));

  msp_error_say (error, MSP_ERROR_INPUT, "fatal.saved-damaged",
                 MSP_FIELDS ({ "input", msp_text (self->name) }, { "cause", msp_text (cause) }));
  msp_error_add_code (error, "saved.damaged");
  return FALSE;
}

static gboolean
fail_with_errno (const MspSaved *self, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", self->name, g_strerror (errno));
  msp_error_add_code (error, "input.unreadable");
  return FALSE;
}

gboolean
msp_saved_read (const MspSaved *self, guint64 offset, void *to, gsize size_bytes, GError **error)
{
  if (offset > self->size_bytes || size_bytes > self->size_bytes - offset)
    return msp_saved_refuse (self, NULL, "cut", error);
  if (self->bytes != NULL && size_bytes > 0)
    memcpy (to, (const char *)g_bytes_get_data (self->bytes, NULL) + offset, size_bytes);

  for (gsize done = 0; self->bytes == NULL && done < size_bytes;)
    {
      gssize length = TEMP_FAILURE_RETRY (
          pread (self->descriptor, (char *)to + done, size_bytes - done, (off_t)(offset + done)));

      if (length < 0)
        return fail_with_errno (self, error);
      if (length == 0)
        return msp_saved_refuse (self, NULL, "cut", error);
      done += (gsize)length;
    }
  return TRUE;
}

gboolean
msp_saved_compare_checksums (const MspSaved *self, const char *part, guint64 found, guint64 stated,
                             GError **error)
{
  return found == stated || self->ignores_checksums
         || msp_saved_refuse (self, part, "checksum", error);
}

static gboolean
check_head (const MspSaved *self, GError **error)
{
  MspSavedHead head;

  if (!msp_saved_read (self, 0, &head, sizeof head, error))
    return FALSE;
  if (!msp_saved_has_magic (&head, sizeof head) || head.version == 0)
    return msp_saved_refuse (self, "head", "malformed", error);
  if (head.version <= MSP_SAVED_VERSION)
    return TRUE;

  msp_error_say (error, MSP_ERROR_INPUT, "fatal.saved-newer",
                 MSP_FIELDS ({ "input", msp_text (self->name) },
                             { "version", msp_int (head.version) },
                             { "known", msp_int (MSP_SAVED_VERSION) }));
  msp_error_add_code (error, "saved.newer");
  return FALSE;
}

/* Sets @offset to where it starts. */
static GVariant *
read_directory (const MspSaved *self, guint64 *offset, GError **error)
{
  MspSavedTail tail = { 0 };

  if (!check_head (self, error)
      || !msp_saved_read (self, self->size_bytes - sizeof tail, &tail, sizeof tail, error))
    return NULL;
  if (tail.directory_bytes == 0 || tail.directory_bytes > MAX_DIRECTORY_BYTES
      || tail.directory_bytes + sizeof (MspSavedHead) + sizeof tail > self->size_bytes)
    {
      msp_saved_refuse (self, NULL, "cut", error);
      return NULL;
    }

  void *data = g_malloc (tail.directory_bytes);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, tail.directory_bytes);

  *offset = self->size_bytes - sizeof tail - tail.directory_bytes;
  if (!msp_saved_read (self, *offset, data, tail.directory_bytes, error)
      || !msp_saved_compare_checksums (self, "directory",
                                       msp_saved_checksum (0, data, tail.directory_bytes),
                                       tail.directory_checksum, error))
    return NULL;

  g_autoptr (GVariant) directory = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (MSP_SAVED_DIRECTORY_TYPE), bytes, FALSE));

  /* GVariant would read whatever is malformed as zeros and empty lists. */
  if (g_variant_is_normal_form (directory))
    return g_steal_pointer (&directory);
  msp_saved_refuse (self, "directory", "malformed", error);
  return NULL;
}

static void
match_labels (MspSavedColumn *column, const char *their_detail, const char *our_detail)
{
  g_auto (GStrv) theirs = g_strsplit (their_detail, ",", G_MAXUINT8);
  g_auto (GStrv) ours = g_strsplit (our_detail, ",", -1);

  column->label_count = g_strv_length (theirs) + 1;
  column->labels = g_new0 (guint8, G_MAXUINT8 + 1);
  for (guint i = 0; theirs[i] != NULL; i++)
    for (guint k = 0; ours[k] != NULL; k++)
      if (g_str_equal (theirs[i], ours[k]))
        column->labels[i + 1] = (guint8)(k + 1);
}

static gboolean
read_columns (MspSaved *self, GVariant *list, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  const char *table = NULL;
  const char *name = NULL;
  const char *type = NULL;
  const char *detail = NULL;
  GVariantIter iter;

  if (g_variant_iter_init (&iter, list) > MAX_COLUMNS)
    return msp_saved_refuse (self, "columns", "malformed", error);
  while (g_variant_iter_next (&iter, "(&s&s&s&s)", &table, &name, &type, &detail))
    {
      g_array_set_size (self->columns, self->columns->len + 1);

      MspSavedColumn *column =
          &g_array_index (self->columns, MspSavedColumn, self->columns->len - 1);
      column->name = g_strdup_printf ("%.64s.%.64s", table, name);
      column->table = msp_table_find (table);
      column->position = column->table >= 0 ? msp_table_find_column (column->table, name) : -1;
      if (column->position < 0)
        continue;

      const MspColumnSchema *ours = &msp_table_schema (column->table)->columns[column->position];
      if (!g_hash_table_add (seen, (gpointer)ours)
          || !g_str_equal (type, msp_saved_type_name (ours->type))
          || (ours->type == MSP_TYPE_ROW && !g_str_equal (detail, ours->detail)))
        return msp_saved_refuse (self, column->name, "malformed", error);
      if (ours->type == MSP_TYPE_ENUM)
        match_labels (column, detail, ours->detail);
    }
  return TRUE;
}

/* Every row takes at least a byte of the file, which bounds what a small file can make us hold. */
static gboolean
has_sound_size (const MspSavedPiece *piece, const MspSavedColumn *column)
{
  if (piece->row_count == 0 || piece->row_count > G_MAXINT32)
    return FALSE;
  if (column->position < 0)
    return piece->size_bytes >= piece->row_count;

  MspType type = msp_table_schema (column->table)->columns[column->position].type;
  return piece->size_bytes == piece->row_count * msp_type_size (type);
}

/* Advances @offset past the profile, which must end by @end. */
static gboolean
check_entry (MspSaved *self, const MspSavedEntry *entry, guint64 *offset, guint64 end,
             GError **error)
{
  guint64 row_counts[MSP_N_TABLES] = { 0 };

  if (entry->text_bytes == 0 || entry->text_bytes > MIN (G_MAXUINT32, end - *offset))
    return msp_saved_refuse (self, "texts", "malformed", error);
  *offset += entry->text_bytes;

  for (gsize i = 0; i < entry->piece_count; i++)
    {
      const MspSavedPiece *piece = &entry->pieces[i];

      if (piece->column >= self->columns->len || (i > 0 && piece->column <= piece[-1].column))
        return msp_saved_refuse (self, "pieces", "malformed", error);

      MspSavedColumn *column = &g_array_index (self->columns, MspSavedColumn, piece->column);
      guint64 sibling_rows = column->table >= 0 ? row_counts[column->table] : 0;
      if (!has_sound_size (piece, column) || piece->size_bytes > end - *offset
          || (sibling_rows != 0 && sibling_rows != piece->row_count))
        return msp_saved_refuse (self, column->name, "malformed", error);
      if (column->table >= 0)
        row_counts[column->table] = piece->row_count;
      column->is_stored = TRUE;
      *offset += piece->size_bytes;
    }
  return TRUE;
}

static gboolean
read_entries (MspSaved *self, GVariant *list, guint64 end, GError **error)
{
  MspSavedEntry entry = { .offset = sizeof (MspSavedHead) };
  GVariantIter iter;

  g_variant_iter_init (&iter, list);
  while (g_variant_iter_next (&iter, "(@a{sv}tt@a(tttt))", &entry.facts, &entry.text_bytes,
                              &entry.text_checksum, &entry.piece_list))
    {
      entry.pieces =
          g_variant_get_fixed_array (entry.piece_list, &entry.piece_count, sizeof (MspSavedPiece));
      g_array_append_val (self->entries, entry);
      if (!check_entry (self, &entry, &entry.offset, end, error))
        return FALSE;
    }
  return (entry.offset == end && self->entries->len > 0)
         || msp_saved_refuse (self, "profiles", "malformed", error);
}

static void
clear_column (gpointer column)
{
  g_free (((MspSavedColumn *)column)->labels);
  g_free (((MspSavedColumn *)column)->name);
}

static void
clear_entry (gpointer entry)
{
  g_variant_unref (((MspSavedEntry *)entry)->facts);
  g_variant_unref (((MspSavedEntry *)entry)->piece_list);
}

static MspSaved *
saved_new (const char *name)
{
  MspSaved *self = g_new0 (MspSaved, 1);

  self->name = g_utf8_make_valid (name, -1);
  self->descriptor = -1;
  self->columns = g_array_new (FALSE, TRUE, sizeof (MspSavedColumn));
  self->entries = g_array_new (FALSE, TRUE, sizeof (MspSavedEntry));
  g_array_set_clear_func (self->columns, clear_column);
  g_array_set_clear_func (self->entries, clear_entry);
  return self;
}

static gboolean
load_directory (MspSaved *self, GError **error)
{
  guint64 offset = 0;
  g_autoptr (GVariant) directory = read_directory (self, &offset, error);
  g_autoptr (GVariant) columns = NULL;
  g_autoptr (GVariant) entries = NULL;

  if (directory == NULL)
    return FALSE;
  g_variant_get (directory, "(@*@*@*)", &self->about, &columns, &entries);
  return read_columns (self, columns, error) && read_entries (self, entries, offset, error);
}

MspSaved *
msp_saved_open (const char *path, const char *name, GError **error)
{
  g_autoptr (MspSaved) self = saved_new (name);
  struct stat status;

  self->descriptor = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->descriptor < 0 || fstat (self->descriptor, &status) != 0)
    {
      fail_with_errno (self, error);
      return NULL;
    }
  self->size_bytes = (guint64)status.st_size;
  return load_directory (self, error) ? g_steal_pointer (&self) : NULL;
}

static MspSaved *
open_bytes (GBytes *bytes, const char *name, gboolean ignores_checksums, GError **error)
{
  g_autoptr (MspSaved) self = saved_new (name);

  self->bytes = g_bytes_ref (bytes);
  self->size_bytes = g_bytes_get_size (bytes);
  self->ignores_checksums = ignores_checksums;
  return load_directory (self, error) ? g_steal_pointer (&self) : NULL;
}

MspSaved *
msp_saved_open_bytes (GBytes *bytes, const char *name, GError **error)
{
  return open_bytes (bytes, name, FALSE, error);
}

MspSaved *
msp_saved_open_unsummed (GBytes *bytes, const char *name, GError **error)
{
  return open_bytes (bytes, name, TRUE, error);
}

void
msp_saved_close (MspSaved *self)
{
  if (self->descriptor >= 0)
    close (self->descriptor);
  self->descriptor = -1;
}

void
msp_saved_free (MspSaved *self)
{
  msp_saved_close (self);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_pointer (&self->about, g_variant_unref);
  g_array_unref (self->entries);
  g_array_unref (self->columns);
  g_free (self->name);
  g_free (self);
}

guint
msp_saved_count (const MspSaved *self)
{
  return self->entries->len;
}

GVariant *
msp_saved_about (const MspSaved *self)
{
  return self->about;
}

GVariant *
msp_saved_facts (const MspSaved *self, guint index)
{
  return g_array_index (self->entries, MspSavedEntry, index).facts;
}

char *
msp_saved_unknown_columns (const MspSaved *self)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < self->columns->len && count <= MAX_NAMED_UNKNOWN_COLUMNS; i++)
    {
      const MspSavedColumn *column = &g_array_index (self->columns, MspSavedColumn, i);

      if (column->position >= 0 || !column->is_stored)
        continue;
      g_string_append_printf (names, "%s%s", count > 0 ? ", " : "",
                              count < MAX_NAMED_UNKNOWN_COLUMNS ? column->name : "...");
      count++;
    }
  return count > 0 ? g_utf8_make_valid (names->str, -1) : NULL;
}
