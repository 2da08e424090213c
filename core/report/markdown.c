/* report.md: the verdict without the tables, for pasting into a ticket. */
#include "core/report/documents.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <string.h>

#define MAX_ITEMS 30

static void
put_text (FILE *stream, const char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);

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
put_how_many_more (FILE *stream, const MspReport *report, guint count)
{
  if (count <= MAX_ITEMS)
    return;

  g_autofree char *text =
      msp_say (report, "more", MSP_FIELDS ({ "count", msp_int (count - MAX_ITEMS) }));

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
           msp_word (report, "severity", msp_severity_name (finding->leader->severity)));
  put_line (stream, "", finding->title);
  if (finding->remedy[0] != '\0')
    put_line (stream, "    - ", remedy);
  put_line (stream, "    - ", origin);
}

static void
put_findings (FILE *stream, const MspReport *report)
{
  g_autofree char *verdict = msp_say_no_findings (report);
  guint count = 0;

  put_heading (stream, report, "top-findings");
  put_line (stream, "",
            msp_report_count_findings (report, MSP_SEVERITY_LOW) > 0
                ? msp_word (report, "heading", "times-overlap")
                : verdict);
  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];

      if (finding->leader->severity == MSP_SEVERITY_INFO || ++count > MAX_ITEMS)
        continue;
      fputc ('\n', stream);
      put_finding (stream, report, finding, count);
    }
  put_how_many_more (stream, report, count);
}

static void
put_notices (FILE *stream, const MspReport *report)
{
  guint count = 0;

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];

      if (finding->leader->severity != MSP_SEVERITY_INFO || ++count > MAX_ITEMS)
        continue;
      if (count == 1)
        put_heading (stream, report, "notices");
      put_line (stream, "- ", finding->title);
      if (finding->remedy[0] != '\0')
        put_line (stream, "    - ", finding->remedy);
    }
  put_how_many_more (stream, report, count);
}

static void
put_coverage (FILE *stream, const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);

  put_heading (stream, report, "read");
  for (guint i = 0; i < report->plugins->len; i++)
    g_ptr_array_add (sentences, msp_say_plugin (report, report->plugins->pdata[i]));
  for (guint i = 0; i < sentences->len; i++)
    put_line (stream, "- ", sentences->pdata[i]);
}

static void
put_remarks (FILE *stream, const MspReport *report, gboolean wants_requests)
{
  guint count = 0;

  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if ((remark->kind == MSP_REMARK_MISSING_DATA) != wants_requests || ++count > MAX_ITEMS)
        continue;

      g_autofree char *text = msp_say_remark (report, remark);

      if (count == 1)
        put_heading (stream, report, wants_requests ? "collect" : "remarks");
      put_line (stream, "- ", text);
    }
  put_how_many_more (stream, report, count);
}

void
msp_write_markdown (FILE *stream, gconstpointer data)
{
  const MspReport *report = data;
  g_autofree char *step_parts = msp_say_step_parts (report);

  put_line (stream, "# ", msp_word (report, "heading", "title"));
  if (step_parts != NULL)
    put_line (stream, "\n", step_parts);
  put_findings (stream, report);
  put_notices (stream, report);
  put_coverage (stream, report);
  put_remarks (stream, report, FALSE);
  put_remarks (stream, report, TRUE);
}
