/* The `import` command: reads the inputs once, and saves the model for other commands. */
#include "core/base/error-text.h"
#include "core/cli/commands.h"
#include "core/cli/invocation.h"
#include "core/cli/privacy.h"
#include "core/host/analyzer-info.h"
#include "core/readers/saved/facts.h"
#include "core/readers/saved/saving.h"
#include "core/report/output.h"
#include "core/report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const MspInvocation *invocation;
  const MspModel *model;
} Import;

static void
add_origins (GStrvBuilder *builder, char *const *paths, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *shown = msp_privacy_path (paths[i]);
      g_autofree char *valid = g_utf8_make_valid (shown, -1);

      g_strv_builder_add (builder, valid);
    }
}

static void
write_model (FILE *stream, gconstpointer import)
{
  const Import *self = import;
  const MspInvocation *invocation = self->invocation;
  char **inputs = invocation->options->inputs;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  add_origins (builder, inputs, g_strv_length (inputs));
  add_origins (builder, (char **)invocation->load.origins->pdata, invocation->load.origins->len);

  g_auto (GStrv) origins = g_strv_builder_end (builder);
  msp_saving_write (&invocation->load, self->model, (const char *const *)origins,
                    invocation->diagnostics, stream);
}

/* The bundle may be deleted next, so the file must be on the disk and must open. */
static gboolean
make_sure_of (const MspStagedFile *file, const char *name, gint64 *size_bytes, GError **error)
{
  int descriptor = open (file->temporary_path, O_WRONLY | O_CLOEXEC);
  gboolean is_synced = descriptor >= 0 && (fsync (descriptor) == 0 || errno == EINVAL);
  const char *cause = g_strerror (errno);

  if (descriptor >= 0)
    {
      *size_bytes = lseek (descriptor, 0, SEEK_END);
      close (descriptor);
    }
  if (!is_synced)
    return msp_output_fail (name, cause, error);

  g_autoptr (MspSaved) saved = msp_saved_open (file->temporary_path, name, error);
  return saved != NULL && msp_saved_validate (saved, error);
}

static void
print_summary (const Import *self, gint64 size_bytes)
{
  const MspInvocation *invocation = self->invocation;
  g_autofree char *shown = msp_privacy_path (invocation->options->output_dir);
  g_autofree char *safe = msp_text_neutralize (shown);
  g_autofree char *text = msp_catalogue_format (
      invocation->catalogue, "saved.written",
      MSP_FIELDS ({ "path", msp_text (safe) }, { "size_bytes", msp_int (size_bytes) },
                  { "profiles", msp_int (msp_model_total_count (self->model)) },
                  { "captures", msp_int (msp_saving_capture_count (invocation->load.saving)) }));

  printf ("%s\n", text);
}

/* Renaming over a device or a pipe would remove it. */
static gboolean
check_destination (const char *path, GError **error)
{
  struct stat status;

  if (!g_str_has_suffix (path, "/") && !g_str_equal (path, "-")
      && (stat (path, &status) != 0 || S_ISREG (status.st_mode)))
    return TRUE;
  msp_error_say (error, MSP_ERROR_USAGE, "fatal.saved-not-a-file",
                 MSP_FIELDS ({ "path", msp_text (path) }));
  return FALSE;
}

static gboolean
run_import (MspInvocation *invocation, GError **error)
{
  const MspOptions *options = invocation->options;
  const char *path = options->output_dir;
  g_autofree char *dir = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autoptr (MspOutput) output =
      check_destination (path, error)
          ? msp_output_new (dir, (const char *const *)options->inputs, error)
          : NULL;
  /* Redacting hides the hosts' ids, by which unranked devices are numbered. */
  g_autoptr (MspSaving) saving = msp_saving_new (options->ranks != NULL || options->is_redacting);
  g_autoptr (MspRegistry) registry =
      output != NULL ? msp_invocation_discover (invocation, error) : NULL;

  if (registry == NULL)
    return FALSE;

  g_auto (GStrv) file_patterns = msp_analyzers_file_patterns (msp_registry_analyzers (registry));

  invocation->load.file_patterns = (const char *const *)file_patterns;
  invocation->load.saving = saving;

  g_autoptr (MspModel) model = msp_invocation_load (invocation, MSP_ALL_TABLES, error);
  Import import = { invocation, model };
  gint64 size_bytes = 0;

  if (model == NULL)
    return FALSE;
  msp_invocation_print_remarks (invocation, NULL);
  if (!msp_output_write (output, name, write_model, &import, error)
      || !make_sure_of (msp_output_find (output, name), path, &size_bytes, error)
      || !msp_output_commit (output, error))
    return FALSE;
  msp_invocation_end_stage (invocation, "write");
  print_summary (&import, size_bytes);
  return TRUE;
}

MspExitStatus
msp_command_import (char **arguments, GError **error)
{
  g_auto (MspOptions) options = { 0 };
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output_dir, "cli.option.import-output",
      "FILE" },
    { "plugin-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.plugin_paths,
      "cli.option.plugin-path", "DIR" },
    { 0 },
  };
  static const MspRefusal refusals[] = { { "baseline", "fatal.saved-baseline" }, { NULL } };
  const MspCommandSyntax syntax = { "import", MSP_OPTIONS_INPUT, entries, refusals };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (options.output_dir == NULL || options.output_dir[0] == '\0')
    {
      msp_error_say (error, MSP_ERROR_USAGE, "fatal.saved-no-output", NULL, 0);
      return MSP_EXIT_FAILURE;
    }

  g_autoptr (MspInvocation) invocation = msp_invocation_new (&options, error);
  return invocation != NULL && run_import (invocation, error) ? MSP_EXIT_OK : MSP_EXIT_FAILURE;
}
