/* report.html: one file without scripts. All text goes through put_text (). */
#include "core/report/documents.h"
#include "core/report/grid.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <gio/gio.h>
#include <math.h>

#define MAX_ROWS 200
#define MAX_BARS 16
#define MAX_LEADING_WARNINGS 2
#define MAX_CELL_CHARS 400
#define MAX_TEXT_CHARS 4000

/* The files of page/, which the build embeds. */
GResource *msp_page_get_resource (void);

static void
put_text (FILE *stream, const char *text, guint max_chars)
{
  g_autofree char *safe = msp_text_neutralize (text);
  g_autofree char *shown = msp_text_shorten (safe, max_chars);
  g_autofree char *escaped = g_markup_escape_text (shown, -1);

  fputs (escaped, stream);
}

static void
put_element (FILE *stream, const char *tag, const char *css_class, const char *text)
{
  if (css_class != NULL)
    fprintf (stream, "<%s class=\"%s\">", tag, css_class);
  else
    fprintf (stream, "<%s>", tag);
  put_text (stream, text, MAX_TEXT_CHARS);
  fprintf (stream, "</%s>\n", tag);
}

static void
put_heading (FILE *stream, const MspReport *report, const char *name)
{
  put_element (stream, "h2", NULL, msp_word (report, "heading", name));
}

static void
put_cut_notice (FILE *stream, const MspReport *report, guint64 n_shown, guint64 n_all)
{
  if (n_all <= n_shown)
    return;

  g_autofree char *text = msp_say (
      report, "cut",
      MSP_FIELDS ({ "shown", msp_int ((gint64)n_shown) }, { "all", msp_int ((gint64)n_all) }));

  put_element (stream, "p", "faint", text);
}

static void
put_cell (FILE *stream, const MspReport *report, MspCell cell, const char *style)
{
  g_autoptr (GString) text = g_string_new (cell.type == MSP_TYPE_NULL ? "–" : "");

  if (cell.type != MSP_TYPE_NULL)
    msp_catalogue_append_value (report->catalogue, text, cell, style);
  fputs (cell.type == MSP_TYPE_TEXT ? "<td class=\"text\">" : "<td>", stream);
  put_text (stream, text->str, MAX_CELL_CHARS);
  fputs ("</td>", stream);
}

static void
put_grid (FILE *stream, const MspReport *report, const char *title, const MspGrid *grid)
{
  fputs ("<details class=\"table\"><summary>", stream);
  put_text (stream, title, MAX_CELL_CHARS);
  fprintf (stream, " <span class=\"faint\">(%" G_GUINT64_FORMAT ")</span></summary>\n",
           grid->n_rows);
  fputs ("<div class=\"scroll\" tabindex=\"0\"><table><thead><tr>", stream);
  for (guint i = 0; i < grid->n_columns; i++)
    put_element (stream, "th", grid->columns[i].type == MSP_TYPE_TEXT ? "text" : NULL,
                 grid->columns[i].name);
  fputs ("</tr></thead><tbody>\n", stream);
  for (guint64 row = 0; row < MIN (grid->n_rows, MAX_ROWS); row++)
    {
      fputs ("<tr>", stream);
      for (guint i = 0; i < grid->n_columns; i++)
        put_cell (stream, report, msp_grid_cell (grid, row, i),
                  grid->columns[i].style == MSP_STYLE_PERCENT ? "%" : "");
      fputs ("</tr>\n", stream);
    }
  fputs ("</tbody></table></div>\n", stream);
  put_cut_notice (stream, report, MAX_ROWS, grid->n_rows);
  fputs ("</details>\n", stream);
}

static void
put_bar (FILE *stream, const MspReport *report, const MspReportProfile *item, double longest_us)
{
  g_autofree char *rank =
      msp_say (report, "rank", MSP_FIELDS ({ "ranks", msp_int32 (item->profile->rank) }));
  g_autofree char *total = msp_say (report, "read.time", MSP_FIELDS ({ "most_us", item->step_us }));

  put_element (stream, "span", NULL, rank);
  fputs ("<div class=\"bar\">", stream);
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    {
      MspCell time = item->part_us[part];
      char width[G_ASCII_DTOSTR_BUF_SIZE];

      if (time.type != MSP_TYPE_F64)
        continue;

      g_autofree char *label = msp_say (report, "read.time", MSP_FIELDS ({ "most_us", time }));

      fprintf (stream, "<i class=\"%s\" style=\"width:%s%%\" title=\"", msp_step_part_name (part),
               g_ascii_formatd (width, sizeof width, "%.2f", 100 * time.as.real / longest_us));
      put_text (stream, label, MAX_CELL_CHARS);
      fputs ("\"></i>", stream);
    }
  fputs ("</div>", stream);
  put_element (stream, "span", "time", total);
}

static void
put_bars (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new ();
  double longest_us = 0;

  for (guint i = 0; i < report->profiles->len; i++)
    if (msp_report_profile_has_parts (report->profiles->pdata[i]))
      {
        MspReportProfile *item = report->profiles->pdata[i];

        g_ptr_array_add (items, item);
        longest_us = fmax (longest_us, item->step_us.as.real);
      }
  if (items->len == 0)
    return;

  fputs ("<div class=\"bars\">\n", stream);
  for (guint i = 0; i < MIN (items->len, MAX_BARS); i++)
    put_bar (stream, report, items->pdata[i], longest_us);
  fputs ("</div>\n<p class=\"legend\">", stream);
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    {
      fprintf (stream, "<i class=\"%s\"></i>", msp_step_part_name (part));
      put_element (stream, "span", NULL, msp_word (report, "part", msp_step_part_name (part)));
    }
  fputs ("</p>\n", stream);
  put_cut_notice (stream, report, MAX_BARS, items->len);
}

static void
put_gaps (FILE *stream, const MspReport *report)
{
  g_autofree char *counts = msp_say_gaps (report);

  if (counts == NULL)
    return;

  fputs ("<div class=\"gaps\">", stream);
  put_element (stream, "p", NULL, counts);
  for (guint i = 0; i < MIN (report->remarks->len, MAX_LEADING_WARNINGS); i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (remark->kind == MSP_REMARK_DAMAGE || remark->kind == MSP_REMARK_WARNING)
        put_element (stream, "p", "faint", remark->message);
    }
  fputs ("</div>\n", stream);
}

static void
put_overview (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);

  put_element (stream, "h1", NULL, msp_word (report, "heading", "title"));
  for (guint i = 0; i < sentences->len; i++)
    put_element (stream, "p", NULL, sentences->pdata[i]);
  put_bars (stream, report);
  put_gaps (stream, report);
}

static const char *
style_for_name (const char *name)
{
  if (g_str_has_suffix (name, "_us"))
    return "ms";
  return g_str_has_suffix (name, "_bytes") ? "bytes" : "";
}

static void
put_evidence (FILE *stream, const MspReport *report, const MspFinding *finding)
{
  if (finding->n_evidence == 0)
    return;

  fputs ("<details><summary>", stream);
  put_text (stream, msp_word (report, "heading", "evidence"), MAX_CELL_CHARS);
  fputs ("</summary><table class=\"evidence\">\n", stream);
  for (guint32 i = 0; i < finding->n_evidence; i++)
    {
      const MspField *field = &finding->evidence[i];

      fputs ("<tr>", stream);
      put_element (stream, "th", NULL, field->name);
      put_cell (stream, report, field->value, style_for_name (field->name));
      fputs ("</tr>\n", stream);
    }
  fputs ("</table></details>\n", stream);
}

static void
put_finding (FILE *stream, const MspReport *report, const MspReportFinding *finding)
{
  const char *severity = msp_severity_name (finding->leader->severity);
  g_autofree char *time = msp_say_recoverable (report, finding);
  g_autofree char *origin = msp_say_origin (report, finding);

  fprintf (stream, "<article class=\"%s\"><div class=\"worth\">", severity);
  if (finding->leader->severity != MSP_SEVERITY_INFO
      || finding->recoverable_us.type != MSP_TYPE_NULL)
    put_element (stream, "b", "time", time);
  put_element (stream, "span", "severity", msp_word (report, "severity", severity));
  fputs ("</div><div>", stream);
  put_element (stream, "h3", NULL, finding->title);
  if (finding->remedy[0] != '\0')
    put_element (stream, "p", NULL, finding->remedy);
  put_element (stream, "p", "faint", origin);
  put_evidence (stream, report, finding->leader);
  fputs ("</div></article>\n", stream);
}

static void
put_findings (FILE *stream, const MspReport *report, gboolean wants_notices)
{
  guint count = 0;

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];

      if ((finding->leader->severity == MSP_SEVERITY_INFO) != wants_notices || ++count > MAX_ROWS)
        continue;
      if (count == 1 && wants_notices)
        put_heading (stream, report, "notices");
      put_finding (stream, report, finding);
    }
  put_cut_notice (stream, report, MAX_ROWS, count);
}

static void
put_verdict (FILE *stream, const MspReport *report)
{
  g_autofree char *verdict = msp_say_no_findings (report);

  put_heading (stream, report, "top-findings");
  if (msp_report_count_findings (report, MSP_SEVERITY_LOW) > 0)
    put_element (stream, "p", "faint", msp_word (report, "heading", "times-overlap"));
  else
    put_element (stream, "p", NULL, verdict);
  put_findings (stream, report, FALSE);
  put_findings (stream, report, TRUE);
}

static void
put_remarks (FILE *stream, const MspReport *report, gboolean wants_requests)
{
  guint n_requests = msp_report_count_remarks (report, MSP_REMARK_MISSING_DATA);
  guint count = 0;

  if ((wants_requests ? n_requests : report->remarks->len - n_requests) == 0)
    return;

  put_heading (stream, report, wants_requests ? "collect" : "remarks");
  fputs ("<ul>\n", stream);
  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if ((remark->kind == MSP_REMARK_MISSING_DATA) != wants_requests || ++count > MAX_ROWS)
        continue;

      g_autofree char *text = msp_say_remark (report, remark);

      put_element (stream, "li", msp_remark_kind_name (remark->kind), text);
    }
  fputs ("</ul>\n", stream);
  put_cut_notice (stream, report, MAX_ROWS, count);
}

static void
put_plugins (FILE *stream, const MspReport *report)
{
  put_heading (stream, report, "analyses");
  fputs ("<ul>\n", stream);
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      g_autofree char *text = msp_say_plugin (report, plugin);

      put_element (stream, "li", msp_status_name (plugin->outcome->status), text);
    }
  fputs ("</ul>\n", stream);
}

static void
put_tables (FILE *stream, const MspReport *report)
{
  g_autoptr (MspGrid) profiles = msp_grid_of_profiles (report);

  put_heading (stream, report, "tables");
  put_grid (stream, report, msp_word (report, "heading", "read"), profiles);
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspOutcome *outcome = ((const MspReportPlugin *)report->plugins->pdata[i])->outcome;

      for (guint k = 0; k < outcome->tables->len; k++)
        {
          g_autoptr (MspGrid) grid = msp_grid_for_report (outcome->name, outcome->tables->pdata[k]);
          g_autofree char *title = g_strjoin (": ", outcome->name, grid->table->name, NULL);

          put_grid (stream, report, title, grid);
        }
    }
}

static void
put_head (FILE *stream, const MspReport *report)
{
  g_autoptr (GBytes) style =
      g_resource_lookup_data (msp_page_get_resource (), "/msprof/page.css", 0, NULL);

  fprintf (stream, "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n",
           msp_catalogue_language (report->catalogue));
  fputs ("<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\""
         " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
         stream);
  put_element (stream, "title", NULL, msp_word (report, "heading", "title"));
  fprintf (stream, "<style>\n%s</style>\n</head>\n", (const char *)g_bytes_get_data (style, NULL));
}

void
msp_write_html (FILE *stream, gconstpointer data)
{
  const MspReport *report = data;

  put_head (stream, report);
  fputs ("<body>\n<main>\n", stream);
  put_overview (stream, report);
  put_verdict (stream, report);
  put_remarks (stream, report, TRUE);
  put_remarks (stream, report, FALSE);
  put_plugins (stream, report);
  put_tables (stream, report);
  put_element (stream, "footer", "faint", "msprof-host " MSP_VERSION);
  fputs ("</main>\n</body>\n</html>\n", stream);
}
