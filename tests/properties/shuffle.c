#include "tests/properties/shuffle.h"

#include <archive.h>
#include <archive_entry.h>
#include <fts.h>
#include <string.h>

static void
shuffle (gpointer *items, guint count, GRand *random)
{
  for (guint i = count; i > 1; i--)
    {
      guint other = (guint)g_rand_int_range (random, 0, (gint32)i);
      gpointer item = items[other];

      items[other] = items[i - 1];
      items[i - 1] = item;
    }
}

static int
compare_names (const FTSENT **a, const FTSENT **b)
{
  return strcmp ((*a)->fts_name, (*b)->fts_name);
}

static GPtrArray *
list_files (const char *dir)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  FTS *tree = fts_open ((char *[]){ (char *)dir, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);

  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    if (node->fts_info == FTS_F)
      g_ptr_array_add (paths, g_strdup (node->fts_path));
  fts_close (tree);
  return paths;
}

/* The items of the list whose first one starts at @start; @end gets the closing bracket. */
static GPtrArray *
split_list (const char *start, const char **end)
{
  GPtrArray *items = g_ptr_array_new_with_free_func (g_free);
  gboolean is_in_string = FALSE;
  const char *at = start;

  for (int depth = 0; depth >= 0; at++)
    {
      g_assert_cmpint (*at, !=, '\0');
      if (*at == '\\')
        at++;
      else if (*at == '"')
        is_in_string = !is_in_string;
      else if (!is_in_string)
        {
          depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
          if (depth < 0 || (depth == 0 && *at == ','))
            {
              g_ptr_array_add (items, g_strndup (start, (gsize)(at - start)));
              start = at + 1;
            }
        }
    }
  *end = at - 1;
  return items;
}

static char *
shuffle_trace (const char *text, GRand *random)
{
  const char *key = strstr (text, "\"traceEvents\"");
  const char *start = strchr (key != NULL ? key : text, '[') + 1;
  const char *end = NULL;
  g_autoptr (GPtrArray) events = split_list (start, &end);
  g_autofree char *head = g_strndup (text, (gsize)(start - text));

  g_assert_cmpuint (events->len, >, 10);
  shuffle (events->pdata, events->len, random);
  g_ptr_array_add (events, NULL);

  g_autofree char *list = g_strjoinv (",", (char **)events->pdata);
  return g_strconcat (head, list, end, NULL);
}

/* The header stays first, and the nothing after the last line end stays last. */
static char *
shuffle_table (const char *text, GRand *random)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  shuffle ((gpointer *)lines + 1, g_strv_length (lines) - 2, random);
  return g_strjoinv ("\n", lines);
}

guint
shuffle_events (const char *dir, GRand *random)
{
  g_autoptr (GPtrArray) paths = list_files (dir);
  guint count = 0;

  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      gboolean is_table = g_str_has_suffix (path, "kernel_details.csv");
      g_autofree char *text = NULL;

      if (!is_table && !g_pattern_match_simple ("*trace*.json", strrchr (path, '/')))
        continue;
      g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

      g_autofree char *other = (is_table ? shuffle_table : shuffle_trace) (text, random);

      g_assert_true (g_file_set_contents_full (path, other, -1, 0, 0666, NULL));
      count++;
    }
  return count;
}

void
pack_shuffled (const char *dir, const char *path, GRand *random)
{
  g_autoptr (GPtrArray) paths = list_files (dir);
  struct archive *archive = archive_write_new ();

  shuffle (paths->pdata, paths->len, random);
  g_assert_cmpint (archive_write_set_format_filter_by_ext (archive, path), ==, ARCHIVE_OK);
  archive_write_set_options (archive, "compression-level=1");
  g_assert_cmpint (archive_write_open_filename (archive, path), ==, ARCHIVE_OK);
  for (guint i = 0; i < paths->len; i++)
    {
      struct archive_entry *entry = archive_entry_new ();
      g_autofree char *bytes = NULL;
      gsize length = 0;

      g_assert_true (g_file_get_contents (paths->pdata[i], &bytes, &length, NULL));
      archive_entry_set_pathname (entry, (char *)paths->pdata[i] + strlen (dir) + 1);
      archive_entry_set_filetype (entry, AE_IFREG);
      archive_entry_set_size (entry, (la_int64_t)length);
      g_assert_cmpint (archive_write_header (archive, entry), ==, ARCHIVE_OK);
      archive_write_data (archive, bytes, length);
      archive_entry_free (entry);
    }
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
}
