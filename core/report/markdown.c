/* report.md: the verdict without the tables, for pasting into a ticket. */
#include "core/report/digest.h"
#include "core/report/documents.h"
#include "core/report/recapture.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <string.h>

#define MAX_WARNINGS 5
#define MAX_REQUESTS 10
#define MAX_LINE_CHARS 1500

static void
put_text (FILE *stream, const char *text)
{
  g_autofree char *whole = msp_text_neutralize (text);
  g_autofree char *safe = msp_text_shorten (whole, MAX_LINE_CHARS);

  for (const char *p = g_strchug (safe); *p != '\0'; p++)
    {
      /* An underscore inside a word, as in most kernel names, has no meaning. */
      gboolean is_in_word =
          *p == '_' && p > safe && g_ascii_isalnum (p[-1]) && g_ascii_isalnum (p[1]);
      gboolean starts_list = p == safe && (*p == '-' || *p == '+');

      if (starts_list || (strchr ("\\`*_[]<>|&~#$", *p) != NULL && !is_in_word))
        fputc ('\\', stream);
      fputc (*p, stream);
    }
}

static void
put_line (FILE *stream, const char *lead, const char *text)
{
  fputs (lead, stream);
  put_text (stream, text);
  fputc ('\n', stream);
}

static void
put_heading (FILE *stream, const MspReport *report, const char *name)
{
  put_line (stream, "\n## ", msp_word (report, "heading", name));
  fputc ('\n', stream);
}

static void
put_how_many_more (FILE *stream, const MspReport *report, guint count, guint limit)
{
  if (count <= limit)
    return;

  g_autofree char *text =
      msp_say (report, "more", MSP_FIELDS ({ "count", msp_int (count - limit) }));

  put_line (stream, "\n", text);
}

static void
put_finding (FILE *stream, const MspReport *report, const MspReportFinding *finding, guint number)
{
  g_autofree char *time = msp_say_recoverable (report, finding);
  g_autofree char *origin = msp_say_origin (report, finding);
  g_autofree char *remedy =
      msp_say (report, "remedy", MSP_FIELDS ({ "remedy", msp_text (finding->remedy) }));

  fprintf (stream, "%u. **%s, %s** ", number, time,
           msp_word (report, "severity", msp_severity_name (finding->severity)));
  put_text (stream, finding->title);
  fputs (" (", stream);
  put_text (stream, origin);
  fputs (")\n", stream);
  if (finding->remedy[0] != '\0')
    put_line (stream, "    - ", remedy);
}

static char *
say_verdict (const MspReport *report, const GPtrArray *findings)
{
  if (findings->len == 0)
    return msp_say_no_findings (report);

  const MspReportFinding *first = findings->pdata[0];

  return msp_say (
      report, first->recoverable_us.type != MSP_TYPE_NULL ? "verdict" : "verdict-untimed",
      MSP_FIELDS ({ "title", msp_text (first->title) }, { "time_us", first->recoverable_us }));
}

static void
put_findings (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) shown = msp_digest_findings (report);
  g_autofree char *verdict = say_verdict (report, shown);
  g_autofree char *step_parts = msp_say_step_parts (report);

  fputs ("\n**", stream);
  put_text (stream, verdict);
  fputs ("**\n", stream);
  if (step_parts != NULL)
    put_line (stream, "\n", step_parts);
  if (shown->len == 0)
    return;
  put_heading (stream, report, "top-findings");
  put_line (stream, "", msp_word (report, "heading", "times-overlap"));
  fputc ('\n', stream);
  for (guint i = 0; i < shown->len; i++)
    put_finding (stream, report, shown->pdata[i], i + 1);
  put_how_many_more (stream, report, msp_report_count_findings (report, MSP_SEVERITY_LOW),
                     shown->len);
}

static void
put_notices (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) shown = msp_digest_notices (report);
  guint n_findings = msp_report_count_findings (report, MSP_SEVERITY_LOW);

  if (shown->len > 0)
    put_heading (stream, report, "notices");
  for (guint i = 0; i < shown->len; i++)
    {
      const MspReportFinding *finding = shown->pdata[i];

      put_line (stream, "- ", finding->title);
      if (n_findings == 0 && finding->remedy[0] != '\0')
        put_line (stream, "    - ", finding->remedy);
    }
  put_how_many_more (stream, report, report->findings->len - n_findings, shown->len);
}

static void
put_coverage (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);
  guint n_warnings = 0;

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];

      if (plugin->outcome->status != MSP_OUTCOME_OK)
        g_ptr_array_add (sentences, msp_say_plugin (report, plugin));
    }
  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (remark->kind <= MSP_REMARK_WARNING && ++n_warnings <= MAX_WARNINGS)
        g_ptr_array_add (sentences, msp_say_remark (report, remark));
    }
  put_heading (stream, report, "read");
  for (guint i = 0; i < sentences->len; i++)
    put_line (stream, "- ", sentences->pdata[i]);
  put_how_many_more (stream, report, n_warnings, MAX_WARNINGS);
}

static void
put_requests (FILE *stream, const MspReport *report)
{
  g_autoptr (MspRecapture) recapture = msp_recapture_new (report);

  put_heading (stream, report, "ask");
  if (recapture->requests->len == 0)
    put_line (stream, "", msp_word (report, "ask", "nothing"));
  for (guint i = 0; i < MIN (recapture->requests->len, MAX_REQUESTS); i++)
    put_line (stream, "- ", recapture->requests->pdata[i]);
  put_how_many_more (stream, report, recapture->requests->len, MAX_REQUESTS);
  if (recapture->setting == NULL)
    return;
  put_line (stream, "\n", msp_word (report, "ask", "setting"));
  fprintf (stream, "\n```%s\n%s```\n", recapture->language, recapture->setting);
}

void
msp_write_markdown (FILE *stream, gconstpointer data)
{
  const MspReport *report = data;

  put_line (stream, "# ", msp_word (report, "heading", "title"));
  put_findings (stream, report);
  put_notices (stream, report);
  put_coverage (stream, report);
  put_requests (stream, report);
}
