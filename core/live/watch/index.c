#include "core/live/watch/index.h"

#include "core/live/replace.h"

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

static gboolean
write_json (FILE *stream, gconstpointer data, GError **error)
{
  const MspIndex *index = data;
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
  return msp_watch_state_check (index->state, error);
}

static gboolean
write_page (FILE *stream, gconstpointer data, GError **error)
{
  const MspIndex *index = data;

  msp_index_write_page (stream, index);
  return msp_watch_state_check (index->state, error);
}

gboolean
msp_index_write (const MspIndex *index, const char *output_dir, GError **error)
{
  g_autofree char *json_path = g_build_filename (output_dir, "index.json", NULL);
  g_autofree char *page_path = g_build_filename (output_dir, "index.html", NULL);

  return msp_replace_file (json_path, TRUE, write_json, index, error)
         && msp_replace_file (page_path, TRUE, write_page, index, error);
}
