#include "core/cli/plugin/installation.h"

#include "core/base/locations.h"
#include "core/host/plugin-data.h"
#include "core/report/text.h"

#include <stdio.h>

gboolean
msp_installation_init (MspInstallation *self, const MspOptions *options, GError **error)
{
  self->catalogue = msp_options_load_catalogue (options, error);
  if (self->catalogue == NULL)
    return FALSE;
  self->config = msp_config_load (msp_locations_config_dirs (), options->config_file, error);
  if (self->config == NULL)
    return FALSE;
  self->folders = msp_plugin_search_path ((const char *const *)options->plugin_paths, error);
  if (self->folders == NULL)
    return FALSE;

  JsonObject *config = json_node_get_object (msp_config_root (self->config));

  self->registry = msp_registry_discover ((const char *const *)self->folders, config, error);
  if (self->registry != NULL)
    msp_plugin_data_merge (self->registry, config, self->catalogue);
  return self->registry != NULL;
}

void
msp_installation_clear (MspInstallation *self)
{
  g_clear_pointer (&self->registry, msp_registry_free);
  g_clear_pointer (&self->folders, g_strfreev);
  g_clear_pointer (&self->config, msp_config_free);
  g_clear_pointer (&self->catalogue, msp_catalogue_free);
}

void
msp_print_indented (int indent, const char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);

  printf ("%*s%s\n", indent, "", safe);
}

void
msp_print_message (const MspCatalogue *catalogue, int indent, const char *id,
                   const MspField *fields, guint32 n_fields)
{
  g_autofree char *text = msp_catalogue_format (catalogue, id, fields, n_fields);

  msp_print_indented (indent, text != NULL ? text : id);
}
