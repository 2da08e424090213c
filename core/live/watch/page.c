/* index.html. It has no scripts, and takes its look from the report's page. */
#include "core/live/watch/entry.h"
#include "core/live/watch/index.h"
#include "core/live/watch/phrases.h"
#include "core/report/page-json.h"
#include "core/report/text.h"

#include <gio/gio.h>
#include <math.h>

#define MAX_CAPTURES 200
#define MAX_HISTORY_COLUMNS 16
#define MAX_HISTORY_ROWS 30
#define MAX_LEADING_FINDINGS 3
#define MAX_WAITING 20
#define RELOAD_S 30

GResource *msp_page_get_resource (void);

static const char own_style[] =
    ".sheet { width: 100%; border-collapse: collapse; font-size: 13px; }\n"
    ".sheet th, .sheet td { position: static; padding: 5px 8px; max-width: none; text-align: left;"
    " vertical-align: top; white-space: normal; border-bottom: 1px solid var(--rule); }\n"
    ".sheet .tight { white-space: nowrap; }\n"
    ".sheet .cell { width: 42px; padding: 5px 3px; text-align: center; vertical-align: middle;"
    " white-space: nowrap; font-size: 12px; }\n"
    ".sheet .grade-high { background: #b23c00; color: #fff; }\n"
    ".sheet .grade-medium { background: #f0c674; color: #1a2230; }\n"
    ".sheet .grade-low { background: var(--rule); }\n"
    ".scrolls { overflow-x: auto; }\n"
    ".caveat { color: var(--medium); }\n"
    "#trend { width: 100%; }\n"
    "#trend text { fill: var(--faint); font-size: 12px; }\n"
    "#trend .grid { stroke: var(--rule); }\n"
    "#trend .trend { fill: none; stroke: var(--blue); stroke-width: 2; }\n"
    "#trend .spread { stroke: var(--sky); stroke-width: 4; }\n"
    "#trend circle { fill: var(--blue); stroke: var(--blue); stroke-width: 2; }\n"
    "#trend .partial { fill: var(--card); }\n";

void
msp_index_put_text (FILE *stream, const char *text)
{
  g_autofree char *safe = msp_text_neutralize (text != NULL ? text : "");
  g_autofree char *shown = msp_text_shorten (safe, MSP_PAGE_TEXT_CHARS);
  g_autofree char *escaped = g_markup_escape_text (shown, -1);

  fputs (escaped, stream);
}

void
msp_index_open_link (FILE *stream, const MspIndex *index, JsonObject *entry)
{
  const char *report = msp_entry_text (entry, "report");

  fputs (report != NULL ? "<a href=\"./" : "<a>", stream);
  msp_index_put_text (stream, report);
  if (report != NULL)
    fprintf (stream, "/report.%s\">", index->links_pages ? "html" : "json");
}

/* Takes @text. @tag may go on with attributes. */
static void
put_element (FILE *stream, const char *tag, char *text)
{
  fprintf (stream, "<%s>", tag);
  msp_index_put_text (stream, text);
  fprintf (stream, "</%.*s>\n", (int)strcspn (tag, " "), tag);
  g_free (text);
}

static void
put_phrase (FILE *stream, const MspIndex *index, const char *tag, const char *name)
{
  put_element (stream, tag, msp_watch_say (index->catalogue, name, NULL, 0));
}

static void
put_number (FILE *stream, const MspIndex *index, JsonObject *entry)
{
  msp_index_open_link (stream, index, entry);
  fprintf (stream, "#%.0f</a>", msp_entry_number (entry, "number"));
}

static void
put_verdict (FILE *stream, const MspIndex *index, JsonObject *entry, guint max_findings)
{
  g_autoptr (GPtrArray) caveats = msp_watch_say_caveats (index->catalogue, entry);
  g_autoptr (GPtrArray) findings = msp_entry_objects (entry, "findings");

  for (guint i = 0; i < MIN (findings->len, max_findings); i++)
    put_element (stream, "div", msp_watch_say_finding (index->catalogue, findings->pdata[i]));
  if (findings->len == 0 && msp_entry_text (entry, "report") != NULL)
    put_phrase (stream, index, "div", "no-findings");
  for (guint i = 0; i < caveats->len; i++)
    put_element (stream, "div class=\"caveat\"", g_strdup (caveats->pdata[i]));
}

static void
put_latest (FILE *stream, const MspIndex *index, JsonObject *entry)
{
  g_autofree char *time = msp_watch_say_step_time (index->catalogue, entry);

  put_phrase (stream, index, "h2", "page.latest");
  fputs ("<div class=\"card\" id=\"latest\"><h3>", stream);
  put_number (stream, index, entry);
  fputc (' ', stream);
  msp_index_put_text (stream, time);
  fputs ("</h3>\n", stream);
  put_element (stream, "p class=\"faint\"", msp_watch_say_scope (index->catalogue, entry));
  put_verdict (stream, index, entry, MAX_LEADING_FINDINGS);
  fputs ("</div>\n", stream);
}

static char *
identify (JsonObject *finding)
{
  return g_strjoin ("\n", "", msp_entry_text (finding, "id"), msp_entry_text (finding, "subject"),
                    NULL);
}

static void
put_history_cell (FILE *stream, const MspIndex *index, JsonObject *entry, const char *identity)
{
  g_autoptr (GPtrArray) findings = msp_entry_objects (entry, "findings");

  for (guint i = 0; i < findings->len; i++)
    {
      g_autofree char *other = identify (findings->pdata[i]);

      if (!g_str_equal (other, identity))
        continue;

      g_autofree char *sentence = msp_watch_say_finding (index->catalogue, findings->pdata[i]);
      double time_ms = msp_entry_number (findings->pdata[i], "recoverable_us") / 1e3;

      fputs ("<td class=\"cell grade-", stream);
      msp_index_put_text (stream, msp_entry_text (findings->pdata[i], "severity"));
      fputs ("\" title=\"", stream);
      msp_index_put_text (stream, sentence);
      if (isnan (time_ms))
        fputs ("\">•</td>", stream);
      else
        fprintf (stream, "\">%.*f</td>", time_ms < 1 ? 2 : time_ms < 100 ? 1 : 0, time_ms);
      return;
    }
  fprintf (stream, "<td class=\"cell\">%s</td>", msp_entry_text (entry, "report") ? "" : "?");
}

static void
put_history_row (FILE *stream, const MspIndex *index, const GPtrArray *entries, guint first,
                 JsonObject *finding)
{
  g_autofree char *identity = identify (finding);

  fputs ("<tr><td>", stream);
  put_element (stream, "div", g_strdup (msp_entry_text (finding, "title")));
  put_element (stream, "div class=\"faint\"", msp_watch_say_origin (index->catalogue, finding));
  fputs ("</td>", stream);
  for (guint i = first; i < entries->len; i++)
    put_history_cell (stream, index, entries->pdata[i], identity);
  fputs ("</tr>\n", stream);
}

static void
put_history (FILE *stream, const MspIndex *index, const GPtrArray *entries)
{
  guint first = entries->len - MIN (entries->len, MAX_HISTORY_COLUMNS);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  put_phrase (stream, index, "h2", "page.history");
  put_phrase (stream, index, "p class=\"faint\"", "page.history-caption");
  fputs ("<div class=\"card scrolls\"><table class=\"sheet\" id=\"history\"><tr>", stream);
  put_phrase (stream, index, "th", "page.finding");
  for (guint i = first; i < entries->len; i++)
    {
      fputs ("<th class=\"cell\">", stream);
      put_number (stream, index, entries->pdata[i]);
      fputs ("</th>", stream);
    }
  fputs ("</tr>\n", stream);
  for (guint i = entries->len; i-- > first;)
    {
      g_autoptr (GPtrArray) findings = msp_entry_objects (entries->pdata[i], "findings");

      for (guint k = 0; k < findings->len; k++)
        if (g_hash_table_add (seen, identify (findings->pdata[k]))
            && g_hash_table_size (seen) <= MAX_HISTORY_ROWS)
          put_history_row (stream, index, entries, first, findings->pdata[k]);
    }
  fputs ("</table>", stream);
  if (g_hash_table_size (seen) > MAX_HISTORY_ROWS)
    put_phrase (stream, index, "p class=\"faint\"", "page.more");
  fputs ("</div>\n", stream);
}

static void
put_captures (FILE *stream, const MspIndex *index, const GPtrArray *entries)
{
  put_phrase (stream, index, "h2", "page.captures");
  fputs ("<div class=\"card scrolls\"><table class=\"sheet\" id=\"captures\"><tr>", stream);
  put_phrase (stream, index, "th class=\"tight\"", "page.capture");
  put_phrase (stream, index, "th", "page.recorded");
  put_phrase (stream, index, "th", "page.step-time");
  put_phrase (stream, index, "th", "page.top-finding");
  fputs ("</tr>\n", stream);
  for (guint i = entries->len; i-- > 0;)
    {
      JsonObject *entry = entries->pdata[i];

      fputs ("<tr><td class=\"tight\">", stream);
      put_number (stream, index, entry);
      fputs ("</td><td class=\"tight\">", stream);
      put_element (stream, "div", g_strdup (msp_entry_text (entry, "time")));
      put_element (stream, "div class=\"faint\"", msp_watch_say_scope (index->catalogue, entry));
      fputs ("</td>", stream);
      put_element (stream, "td class=\"tight\"", msp_watch_say_step_time (index->catalogue, entry));
      fputs ("<td>", stream);
      put_verdict (stream, index, entry, 1);
      fputs ("</td></tr>\n", stream);
    }
  fputs ("</table>", stream);
  if (entries->len == MAX_CAPTURES)
    put_phrase (stream, index, "p class=\"faint\"", "page.more");
  fputs ("</div>\n", stream);
}

static void
put_waiting (FILE *stream, const MspIndex *index)
{
  put_phrase (stream, index, "h2", "page.waiting");
  fputs ("<div class=\"card\"><table class=\"sheet\" id=\"waiting\">", stream);
  for (guint i = 0; i < MIN (index->waiting->len, MAX_WAITING); i++)
    {
      const MspPiece *piece = index->waiting->pdata[i];
      g_autofree char *name =
          g_strconcat ("stage.", msp_piece_stage_name (piece->look.stage), NULL);

      fputs ("<tr>", stream);
      put_element (stream, "td", g_strdup (piece->path));
      put_phrase (stream, index, "td", name);
      fputs ("</tr>\n", stream);
    }
  fputs ("</table>", stream);
  if (index->waiting->len > MAX_WAITING)
    put_phrase (stream, index, "p class=\"faint\"", "page.more");
  fputs ("</div>\n", stream);
}

static void
put_head (FILE *stream, const MspIndex *index)
{
  g_autoptr (GBytes) style =
      g_resource_lookup_data (msp_page_get_resource (), "/msprof/page.css", 0, NULL);

  fprintf (stream,
           "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
           "<meta http-equiv=\"refresh\" content=\"%d\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<style>%s%s</style>\n",
           msp_catalogue_language (index->catalogue), RELOAD_S,
           (const char *)g_bytes_get_data (style, NULL), own_style);
  put_phrase (stream, index, "title", "page.title");
  fputs ("</head>\n<body>\n<header>", stream);
  put_phrase (stream, index, "h1", "page.title");
  put_element (stream, "span class=\"faint\"", g_strdup (index->dir));
  fputs ("</header>\n<main>\n", stream);
}

static void
collect_entry (gpointer json, gpointer entries)
{
  g_autoptr (JsonNode) node = json_from_string (json, NULL);

  if (node != NULL && JSON_NODE_HOLDS_OBJECT (node))
    g_ptr_array_add (entries, json_node_dup_object (node));
}

void
msp_index_write_page (FILE *stream, const MspIndex *index)
{
  g_autoptr (GPtrArray) entries =
      g_ptr_array_new_with_free_func ((GDestroyNotify)json_object_unref);

  msp_watch_state_foreach_entry (index->state, MAX_CAPTURES, collect_entry, entries);
  put_head (stream, index);
  if (entries->len == 0)
    put_phrase (stream, index, "p", "page.empty");
  else
    {
      put_latest (stream, index, entries->pdata[entries->len - 1]);
      put_phrase (stream, index, "h2 id=\"step-time\"", "page.step-time");
      put_phrase (stream, index, "p class=\"faint\"", "page.trend-caption");
      fputs ("<div class=\"card\">", stream);
      msp_index_write_trend (stream, index, entries);
      fputs ("</div>\n", stream);
      put_history (stream, index, entries);
    }
  if (index->waiting->len > 0)
    put_waiting (stream, index);
  if (entries->len > 0)
    put_captures (stream, index, entries);
  fputs ("</main>\n</body>\n</html>\n", stream);
}
