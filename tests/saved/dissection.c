#include "tests/saved/dissection.h"

#include "core/readers/saved/facts.h"
#include "tests/support/support.h"

#include <lzma.h>
#include <string.h>

enum {
  HEAD_BYTES = 16,
  TAIL_BYTES = 16,
};

static void
list_pieces (Dissection *self, GVariant *columns, GVariant *entry, guint profile, gsize *offset)
{
  g_autoptr (GVariant) text_size = g_variant_get_child_value (entry, 1);
  g_autoptr (GVariant) list = g_variant_get_child_value (entry, 3);
  guint64 *numbers = (guint64 *)g_variant_get_data (text_size);
  Piece texts = { g_strdup ("texts"), "enum",     profile,    self->contents + *offset,
                  numbers[0],         numbers[0], &numbers[1] };

  g_array_append_val (self->pieces, texts);
  *offset += texts.size_bytes;
  numbers = (guint64 *)g_variant_get_data (list);
  for (gsize i = 0; i < g_variant_n_children (list); i++, numbers += 4)
    {
      Piece piece = { NULL,       NULL,       profile,    self->contents + *offset,
                      numbers[1], numbers[2], &numbers[3] };
      const char *table = NULL;
      const char *column = NULL;

      g_variant_get_child (columns, numbers[0], "(&s&s&s&s)", &table, &column, &piece.type, NULL);
      piece.name = g_strconcat (table, ".", column, NULL);
      g_array_append_val (self->pieces, piece);
      *offset += piece.size_bytes;
    }
}

Dissection *
dissect (const char *path)
{
  Dissection *self = g_new0 (Dissection, 1);
  gsize size_bytes = 0;
  gsize offset = HEAD_BYTES;

  g_assert_true (g_file_get_contents (path, &self->contents, &size_bytes, NULL));
  memcpy (&self->directory_bytes, self->contents + size_bytes - TAIL_BYTES, sizeof (guint64));
  self->content_bytes = size_bytes - TAIL_BYTES - self->directory_bytes;
  self->directory = g_memdup2 (self->contents + self->content_bytes, self->directory_bytes);
  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));

  g_autoptr (GVariant) directory = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE ("(a{sv}a(ssss)a(a{sv}tta(tttt)))"), self->directory,
                               self->directory_bytes, TRUE, NULL, NULL));
  g_autoptr (GVariant) columns = g_variant_get_child_value (directory, 1);
  g_autoptr (GVariant) entries = g_variant_get_child_value (directory, 2);

  for (guint i = 0; i < g_variant_n_children (entries); i++)
    {
      g_autoptr (GVariant) entry = g_variant_get_child_value (entries, i);

      list_pieces (self, columns, entry, i, &offset);
    }
  g_assert_cmpuint (offset, ==, self->content_bytes);
  return self;
}

void
dissection_free (Dissection *self)
{
  for (guint i = 0; i < self->pieces->len; i++)
    g_free (g_array_index (self->pieces, Piece, i).name);
  g_array_unref (self->pieces);
  g_free (self->directory);
  g_free (self->contents);
  g_free (self);
}

Piece *
find_piece (const Dissection *self, const char *name)
{
  for (guint i = 0; i < self->pieces->len; i++)
    if (g_str_equal (g_array_index (self->pieces, Piece, i).name, name))
      return &g_array_index (self->pieces, Piece, i);
  g_error ("the file has no %s", name);
}

void
set_value (const Piece *piece, gsize row, gint64 value)
{
  gsize width = piece->size_bytes / piece->row_count;

  g_assert_cmpuint (row, <, piece->row_count);
  memcpy (piece->values + row * width, &value, width);
}

void
edit_directory (Dissection *self, const char *from, const char *to, gsize length)
{
  char *found = memmem (self->directory, self->directory_bytes, from, length);

  g_assert_nonnull (found);
  memcpy (found, to, length);
}

GBytes *
assemble (Dissection *self)
{
  GByteArray *file = g_byte_array_new ();

  for (guint i = 0; i < self->pieces->len; i++)
    {
      const Piece *piece = &g_array_index (self->pieces, Piece, i);

      *piece->checksum = lzma_crc64 ((const guint8 *)piece->values, piece->size_bytes, 0);
    }

  guint64 tail[] = { self->directory_bytes,
                     lzma_crc64 ((const guint8 *)self->directory, self->directory_bytes, 0) };
  g_byte_array_append (file, (const guint8 *)self->contents, (guint)self->content_bytes);
  g_byte_array_append (file, (const guint8 *)self->directory, (guint)self->directory_bytes);
  g_byte_array_append (file, (const guint8 *)tail, sizeof tail);
  return g_byte_array_free_to_bytes (file);
}

static gint64
pick_value (const Piece *piece, GRand *rand)
{
  /* The last of the wide ones are the bits of infinity, of NaN and of the lowest double. */
  static const gint64 wide[] = { G_MININT64,          G_MININT64 + 1,       G_MAXINT64,
                                 4000000000000000000, -4000000000000000000, 2592000000000000,
                                 -2592000000000000,   0x7ff0000000000000,   0x7ff8000000000000,
                                 -0x10000000000001 };
  static const gint64 narrow[] = { G_MININT32, G_MININT32 + 1, G_MAXINT32, 1 << 20, 1000 };
  gsize width = piece->size_bytes / piece->row_count;
  gint64 value = 0;

  switch (g_rand_int_range (rand, 0, 3))
    {
    case 0:
      return g_rand_int_range (rand, -2, 4);
    case 1:
      if (g_str_equal (piece->type, "row") || g_str_equal (piece->type, "text"))
        return g_rand_int_range (rand, -1, 300);
      return width == sizeof value ? wide[g_rand_int_range (rand, 0, G_N_ELEMENTS (wide))]
                                   : narrow[g_rand_int_range (rand, 0, G_N_ELEMENTS (narrow))];
    default:
      memcpy (&value, piece->values + width * (g_rand_int (rand) % piece->row_count), width);
      return value;
    }
}

guint
mutate_within_rules (Dissection *self, GRand *rand, guint count)
{
  /* The contents are still followed by the directory and tail that they were read with. */
  gsize size_bytes = self->content_bytes + self->directory_bytes + TAIL_BYTES;
  guint kept_count = 0;

  for (guint i = 0; i < count; i++)
    {
      const Piece *piece =
          &g_array_index (self->pieces, Piece, g_rand_int (rand) % self->pieces->len);
      g_autofree char *before = g_memdup2 (piece->values, piece->size_bytes);
      gint64 value = pick_value (piece, rand);
      gboolean fills_column = g_rand_int_range (rand, 0, 4) == 0;

      set_value (piece, g_rand_int (rand) % piece->row_count, value);
      for (gsize row = 0; fills_column && row < piece->row_count; row++)
        set_value (piece, row, value);
      if (msp_saved_validate_bytes (self->contents, size_bytes, NULL))
        kept_count++;
      else
        memcpy (piece->values, before, piece->size_bytes);
    }
  return kept_count;
}

char *
write_scratch (GBytes *bytes)
{
  char *path = g_build_filename (msp_test_scratch_dir (), "changed", NULL);

  g_assert_true (g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL),
                                           (gssize)g_bytes_get_size (bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}
