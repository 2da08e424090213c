#include "core/cli/capture/flags.h"

#include "core/base/error.h"

#include <pwd.h>

void
msp_capture_flags_clear (MspCaptureFlags *self)
{
  char *values[] = { self->config_dir, self->profile_dir, self->framework, self->start_step,
                     self->stop_step,  self->step_count,  self->owner,     self->max_wait };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    g_free (values[i]);
  g_strfreev (self->switches);
  msp_patience_flags_clear (&self->patience);
}

static gboolean
refuse (const char *mistake, GError **error)
{
  if (mistake != NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "capture: %s", mistake);
  return mistake == NULL;
}

static const char *
find_mistake (const MspCaptureFlags *self, const MspOptions *options)
{
  gboolean has_steps = self->start_step || self->stop_step || self->step_count;

  if (options->inputs[0] != NULL)
    return "it takes no INPUT; name the job's folder with --config-dir";
  if (self->profile_dir != NULL && self->profile_dir[0] == '\0')
    return "the path of --profile-dir is empty";
  if (self->is_printing_env)
    return has_steps || self->config_dir || self->is_waiting || options->ranks
               ? "MS_PROFILER_OPTIONS covers a whole run, so --print-env takes no steps, "
                 "--config-dir, --ranks or --wait"
               : NULL;
  if (self->config_dir == NULL || self->framework == NULL || self->start_step == NULL
      || (self->stop_step == NULL) == (self->step_count == NULL))
    return "give --config-dir, --framework, --start-step, and --stop-step or --step-count";
  if (self->is_waiting && self->is_dry_run)
    return "--dry-run asks for nothing that --wait could wait for";
  return NULL;
}

gboolean
msp_capture_flags_parse (MspCaptureFlags *self, MspOptions *options, char **arguments,
                         GError **error)
{
  const GOptionEntry entries[] = {
    MSP_OWN_VALUE ("capture", "config-dir", &self->config_dir, "DIR"),
    MSP_OWN_VALUE ("capture", "framework", &self->framework, "NAME"),
    MSP_OWN_VALUE ("capture", "start-step", &self->start_step, "N"),
    MSP_OWN_VALUE ("capture", "stop-step", &self->stop_step, "M"),
    MSP_OWN_VALUE ("capture", "step-count", &self->step_count, "K"),
    MSP_OWN_VALUE ("capture", "profile-dir", &self->profile_dir, "DIR"),
    { "switch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->switches, "cli.capture.option.switch",
      "NAME[=VALUE]" },
    MSP_OWN_VALUE ("capture", "owner", &self->owner, "USER"),
    MSP_OWN_FLAG ("capture", "force", &self->is_forced),
    MSP_OWN_FLAG ("capture", "dry-run", &self->is_dry_run),
    MSP_OWN_FLAG ("capture", "print-env", &self->is_printing_env),
    MSP_OWN_FLAG ("capture", "wait", &self->is_waiting),
    MSP_OWN_VALUE ("capture", "max-wait", &self->max_wait, "SECONDS"),
    MSP_PATIENCE_ENTRIES (&self->patience),
    { NULL },
  };
  static const MspRefusal refusals[] = { { "capture", "fatal.capture-choice" },
                                         { "steps", "fatal.capture-choice" },
                                         { NULL } };
  const MspCommandSyntax syntax = { "capture",
                                    MSP_OPTIONS_INPUT | MSP_OPTIONS_ANALYSIS | MSP_OPTIONS_OUTPUT,
                                    entries, refusals };

  return msp_options_parse (options, &syntax, arguments, error)
         && (options->is_answered || refuse (find_mistake (self, options), error));
}

gboolean
msp_capture_flags_dialect (const MspCaptureFlags *self, MspDialect found, MspDialect *dialect,
                           GError **error)
{
  const char *name = self->framework != NULL ? self->framework : "mindspore";

  if (g_str_equal (name, "torch"))
    *dialect = MSP_DIALECT_TORCH;
  else if (g_str_equal (name, "mindspore-2.4")
           || (g_str_equal (name, "mindspore") && found == MSP_DIALECT_MINDSPORE_2_4))
    *dialect = self->is_printing_env ? MSP_DIALECT_ENV_2_4 : MSP_DIALECT_MINDSPORE_2_4;
  else if (g_str_equal (name, "mindspore-2.7") || g_str_equal (name, "mindspore"))
    *dialect = self->is_printing_env ? MSP_DIALECT_ENV_2_7 : MSP_DIALECT_MINDSPORE_2_7;
  else
    return refuse ("--framework is mindspore, mindspore-2.4, mindspore-2.7 or torch", error);
  return refuse (self->is_printing_env && *dialect == MSP_DIALECT_TORCH
                     ? "only MindSpore reads MS_PROFILER_OPTIONS"
                     : NULL,
                 error);
}

gboolean
msp_capture_flags_steps (const MspCaptureFlags *self, MspRequest *request, GError **error)
{
  gboolean is_next = g_strcmp0 (self->start_step, "next") == 0;
  gint64 stop_step = 0;

  request->start_step = is_next ? MSP_NEXT_STEP : 1;
  if ((!is_next
       && !msp_parse_positive ("--start-step", self->start_step, &request->start_step, error))
      || !msp_parse_positive ("--stop-step", self->stop_step, &stop_step, error)
      || !msp_parse_positive ("--step-count", self->step_count, &request->step_count, error))
    return FALSE;
  if (self->stop_step == NULL)
    return TRUE;

  request->step_count = stop_step - request->start_step + 1;
  return refuse (is_next                   ? "--start-step next goes with --step-count"
                 : request->step_count < 1 ? "--stop-step lies before --start-step"
                                           : NULL,
                 error);
}

gboolean
msp_capture_flags_owner (const MspCaptureFlags *self, uid_t *owner, GError **error)
{
  guint64 number = 0;

  if (self->owner == NULL)
    return TRUE;
  if (!g_ascii_string_to_unsigned (self->owner, 10, 0, G_MAXUINT32 - 1, &number, NULL))
    {
      const struct passwd *user = getpwnam (self->owner);

      if (user == NULL)
        return refuse ("--owner names no user of this machine; give the number", error);
      number = user->pw_uid;
    }
  *owner = (uid_t)number;
  return TRUE;
}
