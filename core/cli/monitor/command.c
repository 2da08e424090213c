/* `monitor`: the analyzers on a running job's msMonitor records, window by window. */
#include "core/base/error.h"
#include "core/cli/monitor/run.h"
#include "core/cli/own-flags.h"

#include <sys/stat.h>

#define DEFAULT_WINDOW_NS (30 * MSP_NS_PER_S)
/* msMonitor reports each minute, and then holds records back for half a minute more. */
#define DEFAULT_LATENESS_NS (100 * MSP_NS_PER_S)
#define SHORTEST_WINDOW_MS 10
#define LONGEST_MS (G_GINT64_CONSTANT (24) * 3600 * 1000)
#define DEFAULT_MEMORY_BUDGET "1G"

/* Each window is one more test, so at the usual 95% a steady job would seem to change all day. */
#define COMPARE_SETTING "compare.confidence=99.9%"

typedef struct {
  char *window;
  char *lateness;
  char *kinds;
  char *step_word;
  char *metrics_path;
  char *workbook_path;
  gboolean stops_at_end;
  gboolean prints_json;
} Flags;

static void
flags_clear (Flags *self)
{
  char *values[] = { self->window,    self->lateness,     self->kinds,
                     self->step_word, self->metrics_path, self->workbook_path };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    g_free (values[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flags, flags_clear)

/* Leaves @time_ns alone if @text is NULL. */
static gboolean
parse_span (const char *flag, const char *text, gint64 least_ms, gint64 *time_ns, GError **error)
{
  gint64 time_us = *time_ns / 1000;

  if (!msp_parse_seconds (flag, text, &time_us, error))
    return FALSE;

  gint64 time_ms = time_us / 1000;

  if (time_ms < least_ms || time_ms > LONGEST_MS)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                   "%s: '%s' is not a number of seconds from %g to %g", flag, text,
                   (double)least_ms / 1e3, (double)LONGEST_MS / 1e3);
      return FALSE;
    }
  *time_ns = time_ms * 1000000;
  return TRUE;
}

static gboolean
add_kind (const char *name, guint *kinds, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (MspRecordKind kind = 0; kind < MSP_N_ACTIVITY_KINDS; kind++)
    {
      if (g_ascii_strcasecmp (name, msp_record_kind_name (kind)) == 0)
        {
          *kinds |= 1u << kind;
          return TRUE;
        }
      g_string_append_printf (names, "%s%s", kind > 0 ? ", " : "", msp_record_kind_name (kind));
    }
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--kinds: '%s' is not one of %s", name,
               names->str);
  return FALSE;
}

static gboolean
parse_kinds (const char *list, guint *kinds, GError **error)
{
  if (list == NULL)
    return TRUE;

  g_auto (GStrv) names = g_strsplit (list, ",", -1);

  *kinds = 0;
  for (guint i = 0; names[i] != NULL; i++)
    if (!add_kind (g_strstrip (names[i]), kinds, error))
      return FALSE;
  return *kinds != 0 || add_kind ("", kinds, error);
}

/* @path may be NULL. */
static gboolean
check_output_file (const char *flag, const char *path, char **inputs, GError **error)
{
  struct stat own;
  struct stat input;
  gboolean is_input = FALSE;

  if (path == NULL)
    return TRUE;
  for (guint i = 0; inputs[i] != NULL && stat (path, &own) == 0; i++)
    is_input |=
        stat (inputs[i], &input) == 0 && input.st_dev == own.st_dev && input.st_ino == own.st_ino;
  if (path[0] != '\0' && !is_input)
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s: %s", flag,
               is_input ? "that file is a source" : "the file's name is empty");
  return FALSE;
}

static gboolean
fill_request (MspMonitorRequest *request, const Flags *flags, char **inputs, GError **error)
{
  MspFollowOptions *follow = &request->follow;

  *request = (MspMonitorRequest){
    { DEFAULT_WINDOW_NS, DEFAULT_LATENESS_NS, G_MAXUINT, flags->step_word },
    !flags->stops_at_end,
    flags->prints_json,
    flags->metrics_path,
    flags->workbook_path,
  };
  if (inputs[0] == NULL)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE,
                           "name a folder or file of msMonitor's, - or unix:PATH; see --help");
      return FALSE;
    }
  return parse_span ("--window", flags->window, SHORTEST_WINDOW_MS, &follow->window_ns, error)
         && parse_span ("--lateness", flags->lateness, 0, &follow->lateness_ns, error)
         && parse_kinds (flags->kinds, &follow->kinds, error)
         && check_output_file ("--metrics", flags->metrics_path, inputs, error)
         && check_output_file ("--save", flags->workbook_path, inputs, error);
}

MspExitStatus
msp_command_monitor (char **arguments, GError **error)
{
  static const MspPipelineDefaults defaults = { "msprof-report", MSP_DEFAULT_FORMATS };
  g_auto (Flags) flags = { 0 };
  g_auto (MspOptions) options = { 0 };
  g_auto (MspPlan) plan = { 0 };
  MspMonitorRequest request;
  const GOptionEntry entries[] = {
    MSP_OWN_VALUE ("monitor", "window", &flags.window, "SECONDS"),
    MSP_OWN_VALUE ("monitor", "lateness", &flags.lateness, "SECONDS"),
    MSP_OWN_VALUE ("monitor", "kinds", &flags.kinds, "A,B"),
    MSP_OWN_VALUE ("monitor", "step-marker", &flags.step_word, "WORD"),
    MSP_OWN_FLAG ("monitor", "no-follow", &flags.stops_at_end),
    MSP_OWN_FLAG ("monitor", "json", &flags.prints_json),
    MSP_OWN_VALUE ("monitor", "metrics", &flags.metrics_path, "FILE"),
    MSP_OWN_VALUE ("monitor", "save", &flags.workbook_path, "FILE"),
    MSP_OWN_VALUE ("monitor", "memory-budget", &options.memory_budget, "SIZE"),
    { NULL },
  };
  MspCommandSyntax syntax = { "monitor", MSP_OPTIONS_ANALYSIS | MSP_OPTIONS_OUTPUT, entries };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;

  if (options.memory_budget == NULL)
    options.memory_budget = g_strdup (DEFAULT_MEMORY_BUDGET);
  msp_options_prepend_setting (&options, g_strdup (COMPARE_SETTING));
  if (!fill_request (&request, &flags, options.inputs, error)
      || !msp_plan_init (&plan, &options, &defaults, error))
    return MSP_EXIT_FAILURE;
  request.follow.memory_budget_bytes = plan.invocation->load.memory_budget_bytes;
  return msp_monitor_run (&plan, &request, error);
}
