/* Writes profiles in other tools' formats. */
#include "core/base/error-text.h"
#include "core/cli/commands.h"
#include "core/cli/pipeline.h"
#include "core/cli/privacy.h"
#include "core/report/kernel-tables.h"
#include "core/report/text.h"
#include "core/report/trace.h"

#define DEFAULT_DIR "msprof-export"
#define TRACE_FILE "trace.json"

/* The indexes of the target's profiles that have kernels. */
static GArray *
list_exportable (const MspModel *model, guint *target_count)
{
  GArray *indexes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < msp_model_profile_count (model); i++)
    if (msp_model_profile (model, i)->role == MSP_ROLE_TARGET)
      {
        (*target_count)++;
        if (msp_kernel_tables_row_count (msp_model_block (model, i)) > 0)
          g_array_append_val (indexes, i);
      }
  return indexes;
}

/* A folder named for the rank gives it back when the files are read again. */
static char *
folder_of (const MspProfile *profile, GHashTable *taken)
{
  g_autofree char *name = profile->rank != MSP_NULL_I32 ? g_strdup_printf ("rank%d", profile->rank)
                                                        : g_strdup ("profile");

  return msp_text_make_unique (taken, name, 64);
}

static void
append_path (GString *lines, const char *dir, const char *name)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);
  g_autofree char *shown = msp_privacy_path (path);
  g_autofree char *safe = msp_text_neutralize (shown);

  g_string_append_printf (lines, "%s\n", safe);
}

static gboolean
export_kernel_tables (const MspModel *model, MspOutput *output, const MspOptions *options,
                      GError **error)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) written = g_string_new (NULL);
  guint target_count = 0;
  g_autoptr (GArray) indexes = list_exportable (model, &target_count);

  if (indexes->len == 0)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: no kernels to export",
                   options->inputs[0]);
      return FALSE;
    }
  for (guint i = 0; i < indexes->len; i++)
    {
      guint index = g_array_index (indexes, guint, i);
      g_autofree char *folder =
          target_count > 1 ? folder_of (msp_model_profile (model, index), taken) : g_strdup ("");
      g_autofree char *path = g_build_filename (options->output_dir, folder, NULL);

      if (!msp_write_kernel_tables (output, folder, model, index, error))
        return FALSE;
      append_path (written, path, "kernel_details.csv");
      append_path (written, path, "op_statistic.csv");
    }
  if (!msp_output_commit (output, error))
    return FALSE;
  fputs (written->str, stdout);
  return TRUE;
}

static gboolean
run_export (const MspOptions *options, GError **error)
{
  g_autoptr (MspInvocation) invocation = msp_invocation_new (options, error);
  g_autoptr (MspOutput) output =
      invocation != NULL
          ? msp_output_new (options->output_dir, (const char *const *)options->inputs, error)
          : NULL;

  if (output == NULL)
    return FALSE;

  /* The host's events tell which step a kernel belongs to. */
  MspTableSet tables = MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_KERNELS)
                       | MSP_TABLE_BIT (MSP_TABLE_KERNEL_COUNTERS)
                       | MSP_TABLE_BIT (MSP_TABLE_HOST_EVENTS);
  g_autoptr (MspModel) model = msp_invocation_load (invocation, tables, error);
  if (model == NULL)
    return FALSE;
  msp_invocation_print_remarks (invocation, NULL);
  return export_kernel_tables (model, output, options, error);
}

typedef struct {
  const MspIdSet *ranks;
  const MspIdSet *steps;
} TraceChoice;

static gboolean
deliver_trace (const MspInvocation *invocation, const MspReport *report, MspOutput *output,
               gconstpointer data, GError **error)
{
  const TraceChoice *choice = data;
  g_autoptr (MspTrace) trace = msp_trace_new (report, choice->ranks, choice->steps);
  g_autoptr (GString) written = g_string_new (NULL);

  if (trace != NULL && !msp_trace_is_aligned (trace))
    msp_diagnostics_add (invocation->diagnostics, MSP_DIAGNOSTIC_WARNING, "trace.clocks-apart",
                         NULL, NULL, 0);
  msp_invocation_print_remarks (invocation, NULL);
  if (trace == NULL)
    {
      msp_error_say (error, MSP_ERROR_INPUT, "fatal.no-times",
                     MSP_FIELDS ({ "input", msp_text (invocation->options->inputs[0]) }));
      return FALSE;
    }
  if (!msp_output_write (output, TRACE_FILE, msp_write_trace, trace, error)
      || !msp_output_commit (output, error))
    return FALSE;
  append_path (written, invocation->options->output_dir, TRACE_FILE);
  fputs (written->str, stdout);
  return TRUE;
}

/* All ranks and steps are analysed, or the findings and the clocks would change with the choice. */
static MspExitStatus
export_trace (const MspOptions *options, GError **error)
{
  const MspIdSet *parsed[2] = { NULL, NULL };
  gboolean is_parsed = msp_invocation_parse_ids ("--ranks", options->ranks, &parsed[0], error)
                       && msp_invocation_parse_ids ("--steps", options->steps, &parsed[1], error);
  g_autoptr (MspIdSet) ranks = (MspIdSet *)parsed[0];
  g_autoptr (MspIdSet) steps = (MspIdSet *)parsed[1];
  const TraceChoice choice = { ranks, steps };
  const MspPipelineDefaults defaults = { .extra_tables = MSP_TRACE_TABLES,
                                         .deliver = deliver_trace,
                                         .deliver_data = &choice };
  MspOptions unchosen = *options;

  unchosen.ranks = unchosen.steps = NULL;
  return is_parsed ? msp_pipeline_run (&unchosen, &defaults, error) : MSP_EXIT_FAILURE;
}

MspExitStatus
msp_command_export (char **arguments, GError **error)
{
  gboolean wants_kernel_details = FALSE;
  gboolean wants_trace = FALSE;
  g_auto (MspOptions) options = { 0 };
  const GOptionEntry entries[] = {
    { "trace", 0, 0, G_OPTION_ARG_NONE, &wants_trace, "cli.option.trace", NULL },
    { "plugins", 0, 0, G_OPTION_ARG_FILENAME, &options.plugins, "cli.option.plugins", "A,B" },
    { "kernel-details", 0, 0, G_OPTION_ARG_NONE, &wants_kernel_details, "cli.option.kernel-details",
      NULL },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output_dir, "cli.option.export-output",
      "DIR" },
    { 0 },
  };
  static const MspRefusal refusals[] = { { "baseline", "fatal.export-baseline" }, { NULL } };
  const MspCommandSyntax syntax = { "export", MSP_OPTIONS_INPUT, entries, refusals };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (options.output_dir == NULL)
    options.output_dir = g_strdup (DEFAULT_DIR);

  const char *mistake = NULL;
  if (wants_kernel_details == wants_trace)
    mistake = "export: say what to write: --kernel-details or --trace";
  else if (options.plugins != NULL && !wants_trace)
    mistake = "export: --plugins goes with --trace";
  else if (options.output_dir[0] == '\0')
    mistake = "-o: the folder's name is empty";
  if (mistake != NULL)
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, mistake);
  else if (wants_trace)
    return export_trace (&options, error);
  return mistake == NULL && run_export (&options, error) ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
