#include "core/report/terminal.h"

#include "core/report/digest.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_WIDTH 100
#define MIN_WIDTH 20
#define MAX_WIDTH 120 /* longer lines of prose are hard to follow */

#define MAX_REMEDIES 2
#define MAX_REQUESTS 2
#define MAX_BRIEF_REQUESTS 5
#define MAX_REMARKS_OF_A_CODE 3
#define MAX_PARAGRAPH_CHARS 1000

#define PLAIN NULL
#define BOLD "1"
#define FAINT "2"
#define RED "1;31"
#define YELLOW "1;33"
#define CYAN "1;36"

MspTerminal
msp_terminal_detect (FILE *stream)
{
  const char *columns = g_getenv ("COLUMNS");
  const char *no_colour = g_getenv ("NO_COLOR");
  guint64 width = DEFAULT_WIDTH;
  struct winsize size = { 0 };

  if (ioctl (fileno (stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    width = size.ws_col;
  else if (columns != NULL && g_ascii_strtoull (columns, NULL, 10) > 0)
    width = g_ascii_strtoull (columns, NULL, 10);

  return (MspTerminal){
    .stream = stream,
    .width = CLAMP (width, MIN_WIDTH, MAX_WIDTH),
    .has_colour = isatty (fileno (stream)) && (no_colour == NULL || no_colour[0] == '\0')
                  && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0,
  };
}

static void
put_styled (const MspTerminal *self, const char *style, const char *text)
{
  if (self->has_colour && style != PLAIN)
    fprintf (self->stream, "\033[%sm%s\033[0m", style, text);
  else
    fputs (text, self->stream);
}

/* Wraps @text, with @lead before its first line and as many spaces before the others. */
static void
put_paragraph (const MspTerminal *self, const char *lead, const char *style, const char *text)
{
  guint indent = msp_text_width (lead);
  g_autofree char *safe = msp_text_neutralize (text);
  g_autofree char *shown = msp_text_shorten (safe, MAX_PARAGRAPH_CHARS);
  g_auto (GStrv) lines = msp_text_wrap (shown, self->width - indent);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      fprintf (self->stream, "%*s", (int)indent, i == 0 ? lead : "");
      put_styled (self, style, lines[i]);
      fputc ('\n', self->stream);
    }
}

void
msp_terminal_write_paragraph (const MspTerminal *self, const char *lead, gboolean is_bold,
                              const char *text)
{
  put_paragraph (self, lead, is_bold ? BOLD : PLAIN, text);
}

static void
put_heading (const MspTerminal *self, const MspReport *report, const char *name)
{
  fputc ('\n', self->stream);
  put_paragraph (self, "", BOLD, msp_word (report, "heading", name));
}

static void
put_how_many_more (const MspTerminal *self, const MspReport *report, guint count, guint limit)
{
  if (count <= limit)
    return;

  g_autofree char *text =
      msp_say (report, "more", MSP_FIELDS ({ "count", msp_int (count - limit) }));

  put_paragraph (self, "  ", FAINT, text);
}

static void
put_finding (const MspTerminal *self, const MspReport *report, const MspReportFinding *finding,
             guint number)
{
  static const char *const styles[] = { PLAIN, CYAN, YELLOW, RED };
  MspSeverity severity = MIN (finding->severity, MSP_SEVERITY_HIGH);
  g_autofree char *lead = g_strdup_printf ("  %u. ", number);
  g_autofree char *time = msp_say_recoverable (report, finding);
  g_autofree char *origin = msp_say_origin (report, finding);
  g_autofree char *head = g_strdup_printf (
      "%s  %s  (%s)", time, msp_word (report, "severity", msp_severity_name (severity)), origin);
  g_autofree char *remedy =
      msp_say (report, "remedy", MSP_FIELDS ({ "remedy", msp_text (finding->remedy) }));

  gboolean is_in_full = number == 1 || (number <= MAX_REMEDIES && severity > MSP_SEVERITY_LOW);

  put_paragraph (self, lead, styles[severity], head);
  put_paragraph (self, "     ", BOLD, finding->title);
  if (is_in_full && finding->remedy[0] != '\0')
    put_paragraph (self, "     ", PLAIN, remedy);
}

static void
put_findings (const MspTerminal *self, const MspReport *report)
{
  g_autoptr (GPtrArray) shown = msp_digest_findings (report);

  if (shown->len == 0)
    {
      g_autofree char *verdict = msp_say_no_findings (report);

      put_paragraph (self, "", BOLD, verdict);
      return;
    }

  put_paragraph (self, "", BOLD, msp_word (report, "heading", "top-findings"));
  put_paragraph (self, "", FAINT, msp_word (report, "heading", "times-overlap"));
  fputc ('\n', self->stream);
  for (guint i = 0; i < shown->len; i++)
    put_finding (self, report, shown->pdata[i], i + 1);
  put_how_many_more (self, report, msp_report_count_findings (report, MSP_SEVERITY_LOW),
                     shown->len);
}

/* Their remedies are shown only when no finding takes the room. */
static void
put_notices (const MspTerminal *self, const MspReport *report)
{
  g_autoptr (GPtrArray) shown = msp_digest_notices (report);
  guint n_findings = msp_report_count_findings (report, MSP_SEVERITY_LOW);

  if (shown->len > 0)
    put_heading (self, report, "notices");
  for (guint i = 0; i < shown->len; i++)
    {
      const MspReportFinding *finding = shown->pdata[i];

      put_paragraph (self, "  - ", PLAIN, finding->title);
      if (n_findings == 0)
        put_paragraph (self, "    ", FAINT, finding->remedy);
    }
  put_how_many_more (self, report, report->findings->len - n_findings, shown->len);
}

static void
put_coverage (const MspTerminal *self, const MspReport *report)
{
  g_autoptr (GPtrArray) sentences = msp_say_what_was_read (report);
  g_autofree char *gaps = msp_say_gaps (report);

  put_heading (self, report, "read");
  for (guint i = 0; i < sentences->len; i++)
    put_paragraph (self, "  - ", PLAIN, sentences->pdata[i]);
  if (gaps != NULL)
    put_paragraph (self, "  - ", PLAIN, gaps);

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      g_autofree char *text = msp_say_plugin (report, plugin);

      if (plugin->outcome->status != MSP_OUTCOME_OK)
        put_paragraph (self, "  - ", plugin->outcome->status == MSP_OUTCOME_FAILED ? RED : PLAIN,
                       text);
    }
}

static void
put_requests (const MspTerminal *self, const MspReport *report, guint limit)
{
  guint count = 0;

  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (remark->kind != MSP_REMARK_MISSING_DATA)
        continue;

      g_autofree char *text = msp_say_remark (report, remark);

      if (count++ == 0)
        put_heading (self, report, "collect");
      if (count <= limit)
        put_paragraph (self, "  - ", PLAIN, text);
    }
  put_how_many_more (self, report, count, limit);
}

static void
put_written (const MspTerminal *self, const MspReport *report, const char *written)
{
  if (written == NULL)
    return;

  g_autofree char *path = msp_text_neutralize (written);
  g_autofree char *text = msp_say (report, "written", MSP_FIELDS ({ "path", msp_text (path) }));

  /* Not wrapped, so that the path can be copied. */
  fprintf (self->stream, "\n%s\n", text);
}

void
msp_terminal_write_summary (const MspTerminal *self, const MspReport *report, const char *written)
{
  g_autofree char *step_parts = msp_say_step_parts (report);

  if (step_parts != NULL)
    {
      put_paragraph (self, "", PLAIN, step_parts);
      fputc ('\n', self->stream);
    }
  put_findings (self, report);
  put_notices (self, report);
  put_coverage (self, report);
  put_requests (self, report, MAX_REQUESTS);
  put_written (self, report, written);
}

/* NULL-terminated: the header, then the cells. */
static char **
spell_column (const MspResultTable *table, guint column, guint *width)
{
  char **texts = g_new0 (char *, table->n_rows + 2);

  texts[0] = msp_text_neutralize (table->columns[column].name);
  for (guint64 row = 0; row < table->n_rows; row++)
    {
      MspCell cell = msp_result_table_cell (table, row, column);
      char buffer[MSP_NUMBER_SIZE] = "-";

      if (cell.type == MSP_TYPE_F64)
        g_ascii_formatd (buffer, sizeof buffer, "%.3f", cell.as.real);
      texts[row + 1] =
          msp_text_neutralize (cell.type == MSP_TYPE_TEXT ? cell.as.text
                               : cell.type == MSP_TYPE_I64 || cell.type == MSP_TYPE_BOOL
                                   ? msp_number_to_text (cell, buffer)
                                   : buffer);
    }
  for (guint64 i = 0; texts[i] != NULL; i++)
    *width = MAX (*width, msp_text_width (texts[i]));
  return texts;
}

static void
put_table (const MspTerminal *self, const MspResultTable *table)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func ((GDestroyNotify)g_strfreev);
  g_autofree guint *widths = g_new0 (guint, table->n_columns);

  for (guint i = 0; i < table->n_columns; i++)
    g_ptr_array_add (columns, spell_column (table, i, &widths[i]));
  for (guint64 row = 0; row <= table->n_rows; row++)
    {
      for (guint i = 0; i < table->n_columns; i++)
        {
          const char *text = ((char **)columns->pdata[i])[row];
          int padding = (int)(widths[i] - msp_text_width (text));
          gboolean is_text = table->columns[i].type == MSP_TYPE_TEXT;

          fprintf (self->stream, "  %*s", is_text ? 0 : padding, "");
          put_styled (self, row == 0 ? BOLD : PLAIN, text);
          fprintf (self->stream, "%*s", is_text ? padding : 0, "");
        }
      fputc ('\n', self->stream);
    }
}

void
msp_terminal_write_brief (const MspTerminal *self, const MspReport *report,
                          const MspReportPlugin *plugin, const char *written)
{
  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];

      if (i > 0)
        fputc ('\n', self->stream);
      put_paragraph (self, "", finding->severity == MSP_SEVERITY_HIGH ? RED : BOLD, finding->title);
      put_paragraph (self, "  ", PLAIN, finding->remedy);
    }
  for (guint i = 0; plugin != NULL && i < plugin->outcome->tables->len; i++)
    {
      fputc ('\n', self->stream);
      put_table (self, plugin->outcome->tables->pdata[i]);
    }
  put_requests (self, report, MAX_BRIEF_REQUESTS);
  put_written (self, report, written);
}

/* One unwrapped line, for the sake of grep. */
static void
put_remark_line (const MspTerminal *self, const MspReport *report, MspRemarkKind kind,
                 const char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);
  gboolean is_info = kind == MSP_REMARK_INFO;

  put_styled (self, is_info ? CYAN : YELLOW,
              msp_word (report, "remark", is_info ? "info" : "warning"));
  fprintf (self->stream, ": %s\n", safe);
}

void
msp_terminal_write_remarks (const MspTerminal *self, const MspReport *report, gboolean shows_all)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  guint n_hidden = 0;

  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, remark->code)) + 1;

      if (remark->kind == MSP_REMARK_MISSING_DATA)
        continue;
      g_hash_table_insert (counts, (gpointer)remark->code, GUINT_TO_POINTER (count));
      if (shows_all || count <= MAX_REMARKS_OF_A_CODE)
        {
          g_autofree char *text = msp_say_remark (report, remark);

          put_remark_line (self, report, remark->kind, text);
        }
      else
        n_hidden++;
    }

  if (n_hidden > 0)
    {
      g_autofree char *text =
          msp_say (report, "more-remarks", MSP_FIELDS ({ "count", msp_int (n_hidden) }));

      put_remark_line (self, report, MSP_REMARK_INFO, text);
    }
}
