#include "core/live/watch/index.h"

#include "core/report/output.h"

#include <errno.h>
#include <unistd.h>

#define INDEX_SCHEMA 1

typedef struct {
  FILE *stream;
  guint count;
} List;

static void
put_item (gpointer json, gpointer data)
{
  List *list = data;

  fprintf (list->stream, "%s\n  %s", list->count++ > 0 ? "," : "", (const char *)json);
}

static char *
quote (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), valid);

  return json_to_string (node, FALSE);
}

static void
write_json (FILE *stream, const MspIndex *index)
{
  g_autofree char *dir = quote (index->dir);
  List list = { stream };

  fprintf (stream, "{\"schema\": %d, \"dir\": %s,\n \"captures\": [", INDEX_SCHEMA, dir);
  msp_watch_state_foreach_entry (index->state, -1, put_item, &list);
  fputs ("],\n \"waiting\": [", stream);
  list.count = 0;
  for (guint i = 0; i < index->waiting->len; i++)
    {
      const MspPiece *piece = index->waiting->pdata[i];
      g_autofree char *source = quote (piece->path);
      g_autofree char *item = g_strdup_printf ("{\"source\":%s,\"state\":\"%s\"}", source,
                                               msp_piece_stage_name (piece->look.stage));

      put_item (item, &list);
    }
  fputs ("]}\n", stream);
}

/* MspOutput remembers every temporary name for good, and this runs for months. Under the lock,
 * one fixed name will do, and what a killed watcher left is overwritten. */
static gboolean
replace_file (const MspIndex *index, const char *dir, const char *name,
              void (*write) (FILE *, const MspIndex *), GError **error)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);
  g_autofree char *temporary = g_build_filename (dir, ".index.new", NULL);
  FILE *stream = fopen (temporary, "we");

  if (stream == NULL)
    return msp_output_fail (path, g_strerror (errno), error);

  write (stream, index);

  gboolean is_written = fflush (stream) == 0 && !ferror (stream) && fsync (fileno (stream)) == 0;

  is_written = fclose (stream) == 0 && is_written;

  gboolean is_whole = msp_watch_state_check (index->state, error);

  if (is_whole && is_written && rename (temporary, path) == 0)
    return TRUE;
  if (is_whole)
    msp_output_fail (path, g_strerror (errno), error);
  unlink (temporary);
  return FALSE;
}

gboolean
msp_index_write (const MspIndex *index, const char *output_dir, GError **error)
{
  return replace_file (index, output_dir, "index.json", write_json, error)
         && replace_file (index, output_dir, "index.html", msp_index_write_page, error);
}
