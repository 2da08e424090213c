#include "core/cli/privacy.h"

#include "core/report/redact.h"

static MspRedactor *redactor;

static void
add_paths (char **paths)
{
  for (; paths != NULL && *paths != NULL; paths++)
    msp_redactor_add_path (redactor, *paths);
}

void
msp_privacy_start (const MspOptions *options)
{
  if (!options->is_redacting || redactor != NULL)
    return;
  redactor = msp_redactor_new ();
  add_paths (options->inputs);
  add_paths (options->plugin_paths);
  add_paths (options->rule_paths);
  msp_redactor_add_path (redactor, options->baseline);
  msp_redactor_add_path (redactor, options->config_file);
  msp_redactor_add_path (redactor, options->passphrase_file);
}

void
msp_privacy_stop (void)
{
  g_clear_pointer (&redactor, msp_redactor_free);
}

void
msp_privacy_add_path (const char *path)
{
  if (redactor != NULL)
    msp_redactor_add_path (redactor, path);
}

static void
add_libraries (const MspConfig *config)
{
  JsonObject *section = msp_config_section (config, "source");
  JsonNode *node = section != NULL ? json_object_get_member (section, "library_frames") : NULL;
  JsonArray *patterns =
      node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;

  for (guint i = 0; patterns != NULL && i < json_array_get_length (patterns); i++)
    if (json_node_get_value_type (json_array_get_element (patterns, i)) == G_TYPE_STRING)
      msp_redactor_add_library (redactor, json_array_get_string_element (patterns, i));
}

void
msp_privacy_cover (MspInvocation *invocation, MspModel **model, GError **error)
{
  if (redactor == NULL)
    return;

  g_autoptr (MspModel) original = *model;
  g_autoptr (MspDiagnostics) diagnostics = invocation->diagnostics;

  add_libraries (invocation->config);
  for (guint i = 0; i < invocation->load.origins->len; i++)
    msp_redactor_add_path (redactor, invocation->load.origins->pdata[i]);
  if (original != NULL)
    *model = msp_redact_model (redactor, original, invocation->load.memory_budget_bytes / 2, error);
  invocation->diagnostics = msp_redact_diagnostics (redactor, diagnostics);
}

char *
msp_privacy_text (const char *text)
{
  return redactor != NULL ? msp_redact_text (redactor, text) : g_strdup (text);
}

char *
msp_privacy_path (const char *path)
{
  return redactor != NULL && path != NULL ? msp_redact_path (redactor, path) : g_strdup (path);
}
