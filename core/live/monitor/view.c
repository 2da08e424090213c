#include "core/live/monitor/view.h"

#include "core/base/id-set.h"
#include "core/live/monitor/events.h"
#include "core/report/terminal.h"
#include "core/report/text.h"
#include "core/report/wording.h"

#include <unistd.h>

void
msp_live_view_init (MspLiveView *self, const MspCatalogue *catalogue, const MspFollowedJob *job,
                    const MspRunHistory *history)
{
  *self = (MspLiveView){
    catalogue,
    job,
    history,
    isatty (STDOUT_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0,
    g_string_new (NULL),
    g_get_monotonic_time (),
  };
}

void
msp_live_view_clear (MspLiveView *self)
{
  if (self->status == NULL)
    return;
  msp_live_view_erase_status (self);
  g_string_free (self->status, TRUE);
}

void
msp_live_view_say (const MspLiveView *self, GString *text, const char *name, const MspField *fields,
                   guint32 n_fields)
{
  g_autofree char *id = g_strconcat ("monitor.", name, NULL);
  g_autofree char *said = msp_catalogue_format (self->catalogue, id, fields, n_fields);

  g_string_append (text, said != NULL ? said : id);
}

void
msp_live_view_say_losses (const MspLiveView *self, GString *text, gboolean shows_zeros)
{
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    {
      g_autofree char *name = g_strconcat ("loss.", msp_loss_name (loss), NULL);

      if (self->job->losses[loss] == 0 && !shows_zeros)
        continue;
      if (text->len > 0)
        msp_live_view_say (self, text, "separator", NULL, 0);
      msp_live_view_say (self, text, name,
                         MSP_FIELDS ({ "count", msp_int (self->job->losses[loss]) }));
    }
}

static void
say_ranks (const MspLiveView *self, GString *text, const char *name, const GArray *ranks)
{
  g_autofree char *list = msp_ids_to_text ((const gint32 *)(gpointer)ranks->data, ranks->len);

  if (ranks->len > 0)
    msp_live_view_say (self, text, name, MSP_FIELDS ({ "ranks", msp_text (list) }));
}

/* One unwrapped line, for the sake of grep. */
static void
put_line (MspLiveView *self, const MspLiveWindow *window, const char *text)
{
  g_autofree char *time = msp_time_to_text (window->end_ns);
  g_autofree char *safe = msp_text_neutralize (text);

  msp_live_view_erase_status (self);
  printf ("%s %s\n", time, safe);
}

static void
put_warning (MspLiveView *self, const MspLiveWindow *window, const char *id)
{
  const char *text = msp_catalogue_lookup (self->catalogue, id);

  put_line (self, window, text != NULL ? text : id);
}

static void
put_new_failures (MspLiveView *self, const MspLiveWindow *window, const MspReport *report)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      const MspPluginHistory *history = self->history->plugins->pdata[i];
      g_autofree char *text = msp_say_plugin (report, plugin);

      if (plugin->outcome->status == MSP_OUTCOME_FAILED
          && (!self->has_status || history->counts[MSP_OUTCOME_FAILED] == 1))
        put_line (self, window, text);
    }
}

void
msp_live_view_window (MspLiveView *self, const MspLiveWindow *window, const MspReport *report)
{
  g_autoptr (GString) text = g_string_new (NULL);

  msp_live_view_say (self, text, window->step_count > 0 ? "window.steps" : "window.no-steps",
                     MSP_FIELDS ({ "records", msp_int (window->record_count) },
                                 { "steps", msp_int (window->step_count) },
                                 { "step_us", msp_real (window->step_ns / 1e3) }));
  say_ranks (self, text, "window.silent", window->silent_ranks);
  if (window->is_incomplete)
    msp_live_view_say (self, text, "window.incomplete", NULL, 0);
  msp_live_view_say_losses (self, text, FALSE);
  if (!self->has_status)
    put_line (self, window, text->str);
  if (report == NULL)
    return;
  put_new_failures (self, window, report);
  if (self->history->analysed_count > 1)
    return;

  /* These change what the findings mean, so they cannot wait for the end. */
  if (window->step_count == 0)
    put_warning (self, window, "diagnostic.monitor.no-steps");
  if (msp_diagnostics_find (self->job->diagnostics, "monitor.no-communication") != NULL)
    put_warning (self, window, "diagnostic.monitor.no-communication");
}

void
msp_live_view_say_finding (const MspLiveView *self, GString *text, const MspKeptFinding *kept)
{
  g_autofree char *id =
      g_strconcat ("report.severity.", msp_severity_name (kept->finding.severity), NULL);
  const char *severity = msp_catalogue_lookup (self->catalogue, id);

  g_string_append_printf (text, "[%s] %s (%s", severity != NULL ? severity : id,
                          kept->finding.title, kept->finding.id);
  say_ranks (self, text, kept->ranks->len == 1 ? "finding.rank" : "finding.ranks", kept->ranks);
  g_string_append_c (text, ')');
}

void
msp_live_view_change (MspLiveView *self, const MspLiveWindow *window, MspChangeKind kind,
                      const MspTracked *tracked)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *name = g_strconcat ("change.", msp_change_name (kind), NULL);
  const MspFinding *finding = &tracked->told->finding;
  MspTerminal terminal = msp_terminal_detect (stdout);

  if (finding->severity == MSP_SEVERITY_INFO && !self->shows_notices)
    return;
  msp_live_view_say (self, text, name, NULL, 0);
  msp_live_view_say_finding (self, text, tracked->told);
  if (!self->has_status)
    {
      put_line (self, window, text->str);
      return;
    }

  g_autofree char *time = msp_time_to_text (window->end_ns);
  g_autofree char *headline = g_strconcat (time, " ", text->str, NULL);
  gboolean is_problem = kind != MSP_CHANGE_CLEARED && finding->severity > MSP_SEVERITY_INFO;

  msp_live_view_erase_status (self);
  msp_terminal_write_paragraph (&terminal, "", is_problem, headline);
  if (is_problem && finding->remedy[0] != '\0')
    msp_terminal_write_paragraph (&terminal, "  ", FALSE, finding->remedy);
}

void
msp_live_view_end (MspLiveView *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  MspTerminal terminal = msp_terminal_detect (stdout);

  msp_live_view_say (self, text, "end",
                     MSP_FIELDS ({ "records", msp_int (self->job->record_count) },
                                 { "windows", msp_int (self->history->window_count) }));
  msp_live_view_say_losses (self, text, TRUE);
  msp_live_view_erase_status (self);
  putchar ('\n');
  msp_terminal_write_paragraph (&terminal, "", FALSE, text->str);
  putchar ('\n');
}
