/* report.html: page/page.html with its style, its scripts and the report's data filled in. The
 * scripts draw the data; the policy admits them and the style by their hashes, and nothing else. */
#include "core/report/documents.h"
#include "core/report/page-json.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <gio/gio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLAIN_FINDINGS 10

/* The files of page/, which the build embeds. */
GResource *msp_page_get_resource (void);

static char *
read_source (const char *folder, const char *name)
{
  g_autofree char *path = g_strconcat (folder, name, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (msp_page_get_resource (), path, 0, NULL);

  return g_strdup (g_bytes_get_data (bytes, NULL));
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *)a, *(char *const *)b);
}

/* They share one scope, and none needs another until the page has loaded. */
static char *
join_scripts (void)
{
  static const char folder[] = "/msprof/scripts/";
  g_auto (GStrv) names = g_resource_enumerate_children (msp_page_get_resource (), folder, 0, NULL);
  GString *text = g_string_new ("'use strict';\n");

  qsort ((void *)names, g_strv_length (names), sizeof *names, compare_names);
  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *source = read_source (folder, *name);

      g_string_append (text, source);
    }
  return g_string_free (text, FALSE);
}

static char *
hash_source (const char *text)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, (const guchar *)text, -1);
  g_checksum_get_digest (checksum, digest, &size);
  return g_base64_encode (digest, size);
}

static char *
escape (const char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);
  g_autofree char *shown = msp_text_shorten (safe, MSP_PAGE_TEXT_CHARS);

  return g_markup_escape_text (shown, -1);
}

/* Passes over NULL. */
static void
add_element (GString *html, const char *tag, const char *text)
{
  g_autofree char *escaped = text != NULL ? escape (text) : NULL;

  if (escaped != NULL)
    g_string_append_printf (html, "<%s>%s</%s>\n", tag, escaped, tag);
}

/* The verdict for viewers that run no scripts, such as a ticket system's preview. */
static char *
write_plain_verdict (const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);
  GString *html = g_string_new (NULL);

  g_ptr_array_add (sentences, msp_say_step_parts (report));
  g_ptr_array_add (sentences, msp_say_gaps (report));
  if (msp_report_count_findings (report, MSP_SEVERITY_LOW) == 0)
    g_ptr_array_add (sentences, msp_say_no_findings (report));
  for (guint i = 0; i < sentences->len; i++)
    add_element (html, "p", sentences->pdata[i]);
  for (guint i = 0; i < MIN (report->findings->len, MAX_PLAIN_FINDINGS); i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];
      g_autofree char *time = msp_say_recoverable (report, finding);

      add_element (html, "h3", finding->title);
      add_element (html, "b", finding->recoverable_us.type != MSP_TYPE_NULL ? time : NULL);
      add_element (html, "p", finding->remedy);
    }
  add_element (html, "em", msp_catalogue_lookup (report->catalogue, "page.needs-scripts"));
  return g_string_free (html, FALSE);
}

void
msp_write_html (FILE *stream, gconstpointer data)
{
  const MspReport *report = data;
  g_autofree char *frame = read_source ("/msprof/", "page.html");
  g_autofree char *style = read_source ("/msprof/", "page.css");
  g_autofree char *script = join_scripts ();
  g_autofree char *style_hash = hash_source (style);
  g_autofree char *script_hash = hash_source (script);
  g_autofree char *language = escape (msp_catalogue_language (report->catalogue));
  g_autofree char *title = escape (msp_word (report, "heading", "title"));
  g_autofree char *verdict = write_plain_verdict (report);
  g_autoptr (GString) json = msp_page_data (report);
  g_autofree char *page = msp_catalogue_fill (
      report->catalogue, frame,
      MSP_FIELDS ({ "language", msp_text (language) }, { "title", msp_text (title) },
                  { "style_hash", msp_text (style_hash) },
                  { "script_hash", msp_text (script_hash) }, { "style", msp_text (style) },
                  { "script", msp_text (script) }, { "verdict", msp_text (verdict) },
                  { "data", msp_text (json->str) }));

  fputs (page, stream);
}
