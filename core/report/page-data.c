/* The page's verdict, findings, remarks and words. */
#include "core/base/id-set.h"
#include "core/report/page-json.h"
#include "core/report/recapture.h"
#include "core/report/step-totals.h"
#include "core/report/wording.h"

#include <string.h>

/* Of findings above `info`, of the others, and of each kind of remark. */
#define MAX_ITEMS 100

static void
put_text (GString *json, const char *key, char *owned_text)
{
  msp_page_put (json, key, msp_text (owned_text), MSP_PAGE_TEXT_CHARS);
  g_free (owned_text);
}

static void
collect_word (gpointer id, G_GNUC_UNUSED gpointer pattern, gpointer ids)
{
  static const char *const prefixes[] = { "page.",           "value.",
                                          "report.heading.", "report.severity.",
                                          "report.part.",    "report.role." };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (id, prefixes[i]))
      *(GList **)ids = g_list_prepend (*(GList **)ids, id);
}

static void
put_words (GString *json, const MspCatalogue *catalogue)
{
  g_autoptr (GList) ids = NULL;

  msp_catalogue_foreach (catalogue, collect_word, (gpointer)&ids);
  ids = g_list_sort (ids, (GCompareFunc)strcmp);
  msp_page_open (json, "words", '{');
  for (const GList *id = ids; id != NULL; id = id->next)
    msp_page_put (json, id->data, msp_text (msp_catalogue_lookup (catalogue, id->data)),
                  MSP_PAGE_TEXT_CHARS);
  msp_page_close (json, '}');
}

/* The mean over the profiles whose parts are known, or without any, over those with a step time. */
static gboolean
put_mean_step (GString *json, const MspReport *report, MspRole role, gboolean needs_parts)
{
  MspStepTotals totals = msp_step_totals (report, role, needs_parts);
  guint count = totals.profile_count;

  if (count == 0)
    return FALSE;

  msp_page_open (json, NULL, '{');
  msp_page_put_fields (json, MSP_FIELDS ({ "role", msp_text (msp_role_name (role)) },
                                         { "has_marks", msp_bool (totals.has_marks) },
                                         { "step_us", msp_real (totals.step_us / count) }));
  msp_page_open (json, "parts_us", '{');
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    msp_page_put (json, msp_step_part_name (part), msp_real (totals.part_us[part] / count), 0);
  msp_page_close (json, '}');
  msp_page_close (json, '}');
  return TRUE;
}

static void
put_overview (GString *json, const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);

  msp_page_open (json, "read", '[');
  for (guint i = 0; i < sentences->len; i++)
    msp_page_put (json, NULL, msp_text (sentences->pdata[i]), MSP_PAGE_TEXT_CHARS);
  msp_page_close (json, ']');
  msp_page_open (json, "steps", '[');
  for (MspRole role = MSP_ROLE_TARGET; role <= MSP_ROLE_PREVIOUS; role++)
    if (!put_mean_step (json, report, role, TRUE))
      put_mean_step (json, report, role, FALSE);
  msp_page_close (json, ']');
  put_text (json, "no_findings", msp_say_no_findings (report));
  put_text (json, "gaps", msp_say_gaps (report));
}

static gboolean
is_shown_by (const MspReportFinding *finding, const MspReportChart *item)
{
  return g_strv_contains (item->chart->findings, finding->leader->id)
         || (g_str_equal (item->outcome->name, finding->plugin)
             && g_strcmp0 (item->chart->table, finding->leader->table) == 0);
}

static void
put_finding (GString *json, const MspReport *report, const MspReportFinding *finding)
{
  const MspFinding *leader = finding->leader;

  msp_page_open (json, NULL, '{');
  msp_page_put_fields (
      json,
      MSP_FIELDS ({ "id", msp_text (leader->id) }, { "plugin", msp_text (finding->plugin) },
                  { "severity", msp_text (msp_severity_name (finding->severity)) },
                  { "title", msp_text (finding->title) }, { "remedy", msp_text (finding->remedy) },
                  { "recoverable_us", finding->recoverable_us },
                  { "table", msp_text (leader->table) }));
  put_text (json, "ranks", msp_say_ranks (report, finding->ranks));
  put_text (json, "steps",
            finding->steps->len > 0 ? msp_ids_to_text (
                (const gint32 *)(gpointer)finding->steps->data, finding->steps->len)
                                    : NULL);
  msp_page_open (json, "evidence", '[');
  for (guint32 i = 0; i < MIN (leader->n_evidence, MAX_ITEMS); i++)
    {
      msp_page_open (json, NULL, '{');
      msp_page_put_fields (json, MSP_FIELDS ({ "name", msp_text (leader->evidence[i].name) },
                                             { "value", leader->evidence[i].value }));
      msp_page_close (json, '}');
    }
  msp_page_close (json, ']');
  msp_page_open (json, "charts", '[');
  for (guint i = 0; i < report->charts->len; i++)
    if (is_shown_by (finding, report->charts->pdata[i]))
      msp_page_put (json, NULL, msp_int (i), 0);
  msp_page_close (json, ']');
  msp_page_close (json, '}');
}

static void
open_capped_list (GString *json, const char *key)
{
  msp_page_open (json, key, '{');
  msp_page_open (json, "items", '[');
}

static void
close_capped_list (GString *json, guint count)
{
  msp_page_close (json, ']');
  msp_page_put (json, "count", msp_int (count), 0);
  msp_page_close (json, '}');
}

static void
put_findings (GString *json, const MspReport *report, gboolean wants_notices)
{
  guint count = 0;

  open_capped_list (json, wants_notices ? "notices" : "findings");
  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];

      if ((finding->severity == MSP_SEVERITY_INFO) == wants_notices && ++count <= MAX_ITEMS)
        put_finding (json, report, finding);
    }
  close_capped_list (json, count);
}

static void
put_remarks (GString *json, const MspReport *report, MspRemarkKind kind)
{
  guint count = 0;

  open_capped_list (json, msp_remark_kind_name (kind));
  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (remark->kind != kind || ++count > MAX_ITEMS)
        continue;
      msp_page_open (json, NULL, '{');
      msp_page_put_fields (json, MSP_FIELDS ({ "message", msp_text (remark->message) },
                                             { "code", msp_text (remark->code) }));
      put_text (json, "place",
                remark->file != NULL ? g_strdup (remark->file)
                                     : msp_say_ranks (report, remark->ranks));
      msp_page_close (json, '}');
    }
  close_capped_list (json, count);
}

static void
put_plugins (GString *json, const MspReport *report)
{
  msp_page_open (json, "plugins", '[');
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      msp_page_open (json, NULL, '{');
      msp_page_put (json, "status", msp_text (msp_status_name (plugin->outcome->status)),
                    MSP_PAGE_CELL_CHARS);
      put_text (json, "text", msp_say_plugin (report, plugin));
      msp_page_close (json, '}');
    }
  msp_page_close (json, ']');
}

/* By lines, since a text of the page holds no line break. */
static void
put_setting (GString *json, const MspReport *report)
{
  g_autoptr (MspRecapture) recapture = msp_recapture_new (report);
  g_auto (GStrv) lines =
      g_strsplit (recapture->setting != NULL ? recapture->setting : "", "\n", -1);

  msp_page_open (json, "setting", '[');
  for (char **line = lines; *line != NULL; line++)
    msp_page_put (json, NULL, msp_text (*line), MSP_PAGE_TEXT_CHARS);
  msp_page_close (json, ']');
}

GString *
msp_page_data (const MspReport *report)
{
  GString *json = g_string_new ("{");

  msp_page_put_fields (json, MSP_FIELDS ({ "version", msp_text (MSP_VERSION) }));
  put_words (json, report->catalogue);
  put_overview (json, report);
  put_findings (json, report, FALSE);
  put_findings (json, report, TRUE);
  msp_page_open (json, "remarks", '{');
  for (MspRemarkKind kind = MSP_REMARK_DAMAGE; kind <= MSP_REMARK_INFO; kind++)
    put_remarks (json, report, kind);
  msp_page_close (json, '}');
  put_setting (json, report);
  put_plugins (json, report);
  msp_page_put_charts (json, report);
  msp_page_put_tables (json, report);
  msp_page_close (json, '}');
  return json;
}
