#include "core/cli/invocation.h"

#include "core/base/error-text.h"
#include "core/base/locations.h"
#include "core/cli/privacy.h"
#include "core/cli/progress.h"
#include "core/host/host.h"
#include "core/host/plugin-data.h"
#include "core/report/terminal.h"

#include <string.h>

#define MAX_JOBS 1024

static const struct {
  const char *name;
  gsize offset;
} known_limits[] = {
  { "unpacked-bytes", G_STRUCT_OFFSET (MspLimits, unpacked_bytes) },
  { "expansion-ratio", G_STRUCT_OFFSET (MspLimits, expansion_ratio) },
  { "entries", G_STRUCT_OFFSET (MspLimits, entries) },
  { "archive-depth", G_STRUCT_OFFSET (MspLimits, archive_depth) },
  { "json-depth", G_STRUCT_OFFSET (MspLimits, json_depth) },
  { "string-bytes", G_STRUCT_OFFSET (MspLimits, string_bytes) },
  { "extra-file-bytes", G_STRUCT_OFFSET (MspLimits, extra_file_bytes) },
  { "extra-total-bytes", G_STRUCT_OFFSET (MspLimits, extra_total_bytes) },
};

/* Leaves @value alone if @text is NULL. */
static gboolean
parse_count (const char *flag, const char *text, guint64 least, guint64 most, guint64 *value,
             GError **error)
{
  if (text == NULL || g_ascii_string_to_unsigned (text, 10, least, most, value, NULL))
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "%s: '%s' is not a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
               flag, text, least, most);
  return FALSE;
}

/* The power of two that `K`, `MB`, `GiB` and the like stand for; -1 for anything else. */
static int
unit_shift (const char *unit)
{
  static const char prefixes[] = "KMGT";

  if (unit[0] == '\0')
    return 0;

  const char *prefix = strchr (prefixes, g_ascii_toupper (unit[0]));
  gboolean ends_well = unit[1] == '\0' || g_ascii_strcasecmp (unit + 1, "B") == 0
                       || g_ascii_strcasecmp (unit + 1, "iB") == 0;

  return prefix != NULL && ends_well ? 10 * (int)(prefix - prefixes + 1) : -1;
}

static gboolean
parse_size (const char *flag, const char *text, guint64 *value, GError **error)
{
  if (text == NULL)
    return TRUE;

  g_autofree char *digits = g_strndup (text, strspn (text, "0123456789"));
  int shift = unit_shift (text + strlen (digits));

  if (shift < 0 || !g_ascii_string_to_unsigned (digits, 10, 0, G_MAXINT64 >> shift, value, NULL))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                   "%s: '%s' is not a whole number such as 500, 64M or 2G", flag, text);
      return FALSE;
    }
  *value <<= shift;
  return TRUE;
}

static gboolean
parse_limit (const char *setting, MspLimits *limits, GError **error)
{
  g_autofree char *name = g_strdelimit (g_strndup (setting, strcspn (setting, "=")), "_", '-');
  g_autoptr (GString) names = g_string_new (NULL);
  const char *equals = strchr (setting, '=');

  for (guint i = 0; i < G_N_ELEMENTS (known_limits); i++)
    {
      if (equals != NULL && g_str_equal (name, known_limits[i].name))
        return parse_size ("--limit", equals + 1,
                           G_STRUCT_MEMBER_P (limits, known_limits[i].offset), error);
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", known_limits[i].name);
    }
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "--limit: '%s' is not NAME=VALUE with one of the names %s", setting, names->str);
  return FALSE;
}

gboolean
msp_invocation_parse_ids (const char *flag, const char *text, const MspIdSet **ids, GError **error)
{
  if (text == NULL || (*ids = msp_id_set_parse (text, error)) != NULL)
    return TRUE;
  g_prefix_error (error, "%s: ", flag);
  return FALSE;
}

static gboolean
parse_load_options (const MspOptions *options, MspLoadOptions *load, GError **error)
{
  guint64 jobs = load->jobs;
  guint64 capture = 0;

  if (!parse_count ("--jobs", options->jobs, 1, MAX_JOBS, &jobs, error)
      || !parse_count ("--capture", options->capture, 0, G_MAXINT, &capture, error)
      || !parse_size ("--memory-budget", options->memory_budget, &load->memory_budget_bytes, error)
      || !msp_invocation_parse_ids ("--ranks", options->ranks, &load->ranks, error)
      || !msp_invocation_parse_ids ("--steps", options->steps, &load->steps, error))
    return FALSE;
  for (guint i = 0; options->limits != NULL && options->limits[i] != NULL; i++)
    if (!parse_limit (options->limits[i], &load->limits, error))
      return FALSE;

  load->jobs = (guint)jobs;
  load->baseline_parts = options->baseline_parts;
  load->capture = options->capture != NULL ? (int)capture : MSP_NEWEST_CAPTURE;
  return TRUE;
}

MspInvocation *
msp_invocation_new (const MspOptions *options, GError **error)
{
  g_autoptr (MspInvocation) self = g_new0 (MspInvocation, 1);

  msp_privacy_start (options);
  self->options = options;
  self->stage_start_us = g_get_monotonic_time ();
  self->diagnostics = msp_diagnostics_new ();
  self->load = msp_load_options_default ();
  self->load.origins = g_ptr_array_new_with_free_func (g_free);
  self->load.passphrase = msp_passphrase_get;
  self->load.passphrase_data = &self->passphrase;
  self->passphrase.hides_path = options->is_redacting;
  if (!parse_load_options (options, &self->load, error)
      || !msp_passphrase_read (&self->passphrase, options->passphrase_file, error))
    return NULL;
  if (options->inputs[0] == NULL)
    {
      msp_error_say (error, MSP_ERROR_USAGE, "fatal.no-input", NULL, 0);
      return NULL;
    }

  self->catalogue = msp_options_load_catalogue (options, error);
  if (self->catalogue == NULL)
    return NULL;
  self->config = msp_config_load (msp_locations_config_dirs (), options->config_file, error);
  return self->config != NULL ? g_steal_pointer (&self) : NULL;
}

void
msp_invocation_free (MspInvocation *self)
{
  if (self->load.ranks != NULL)
    msp_id_set_free ((MspIdSet *)self->load.ranks);
  if (self->load.steps != NULL)
    msp_id_set_free ((MspIdSet *)self->load.steps);
  g_ptr_array_unref (self->load.origins);
  g_clear_pointer (&self->config, msp_config_free);
  g_clear_pointer (&self->catalogue, msp_catalogue_free);
  msp_diagnostics_free (self->diagnostics);
  g_free (self->passphrase.text);
  g_free (self);
}

static void
warn_of_unloadable_plugins (const MspInvocation *self, const MspRegistry *registry)
{
  const GPtrArray *analyzers = msp_registry_analyzers (registry);

  for (guint i = 0; i < analyzers->len; i++)
    {
      const MspAnalyzerInfo *info = analyzers->pdata[i];
      g_autofree char *reason = msp_reason_to_text (&info->load_failure, self->catalogue);

      if (reason != NULL)
        msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_WARNING, "plugin.not-loaded",
                             info->path, MSP_FIELDS ({ "reason", msp_text (reason) }));
    }
}

MspRegistry *
msp_invocation_discover (const MspInvocation *self, GError **error)
{
  g_auto (GStrv) folders =
      msp_plugin_search_path ((const char *const *)self->options->plugin_paths, error);
  JsonObject *config = json_node_get_object (msp_config_root (self->config));
  MspRegistry *registry =
      folders != NULL ? msp_registry_discover ((const char *const *)folders, config, error) : NULL;

  if (registry == NULL)
    return NULL;
  msp_plugin_data_merge (registry, config, self->catalogue);
  warn_of_unloadable_plugins (self, registry);
  return registry;
}

void
msp_invocation_print_remarks (const MspInvocation *self, const MspReport *report)
{
  MspTerminal terminal = msp_terminal_detect (stderr);
  g_autoptr (MspReport) of_loading =
      report == NULL ? msp_report_new (self->catalogue, NULL, self->diagnostics, NULL) : NULL;

  msp_terminal_write_remarks (&terminal, report != NULL ? report : of_loading,
                              self->options->is_verbose);
}

void
msp_invocation_end_stage (MspInvocation *self, const char *stage)
{
  gint64 now_us = g_get_monotonic_time ();

  if (self->options->is_verbose)
    fprintf (stderr, "msprof-host: %s: %.1f ms\n", stage,
             (double)(now_us - self->stage_start_us) / 1e3);
  self->stage_start_us = now_us;
}

MspModel *
msp_invocation_load (MspInvocation *self, MspTableSet tables, GError **error)
{
  const MspOptions *options = self->options;
  MspProgress progress = msp_progress_start (msp_catalogue_lookup (self->catalogue, "cli.reading"));
  MspLoadOptions load = self->load;

  load.tables = tables | (options->is_redacting ? MSP_TABLE_BIT (MSP_TABLE_METADATA) : 0);
  load.progress = msp_progress_update;
  load.progress_data = &progress;

  g_autoptr (MspModel) model =
      self->engine != NULL
          ? self->engine->load (&load, self->diagnostics, self->engine->user_data, error)
          : msp_load ((const char *const *)options->inputs, options->baseline, &load,
                      self->diagnostics, error);

  msp_privacy_cover (self, &model, error);
  msp_progress_finish (&progress);
  msp_invocation_end_stage (self, "read");
  if (model == NULL)
    {
      if (options->is_verbose)
        msp_invocation_print_remarks (self, NULL);
      return NULL;
    }
  if (options->is_strict && msp_diagnostics_count (self->diagnostics, MSP_DIAGNOSTIC_DAMAGE) > 0)
    {
      msp_invocation_print_remarks (self, NULL);
      msp_error_say (error, MSP_ERROR_INPUT, "fatal.strict", NULL, 0);
      msp_error_add_code (error, "input.damaged");
      return NULL;
    }
  return g_steal_pointer (&model);
}
