/* `msprof-host plugin new`: writes the project in sdk/template under a name of the user's. */
#include "core/base/error-text.h"
#include "core/cli/plugin/installation.h"
#include "core/cli/plugin/plugin.h"
#include "core/report/output.h"

#include <gio/gio.h>
#include <glib/gstdio.h>

#define TEMPLATE_DIR "/msprof-template/"
#define PLACEHOLDER "PLUGIN_NAME"

GResource *msp_template_get_resource (void);

/* Targets that meson, CMake, make or ninja keep for themselves. */
static const char *const reserved_names[] = {
  "all",     "benchmark", "clean",       "coverage", "dist",      "help", "install",
  "package", "phony",     "reconfigure", "test",     "uninstall", NULL,
};

static const char *
find_objection (const MspInstallation *installation, const char *name)
{
  if (!g_regex_match_simple ("\\A[A-Za-z][A-Za-z0-9_-]{0,63}\\z", name, G_REGEX_RAW, 0))
    return "kit.new.bad-name";
  if (msp_registry_lookup (installation->registry, name) != NULL
      || msp_config_section (installation->config, name) != NULL)
    return "kit.new.taken";
  if (g_strv_contains (reserved_names, name) || g_str_has_prefix (name, "meson-"))
    return "kit.new.reserved";

  g_autoptr (GDir) dir = g_dir_open (name, 0, NULL);
  GStatBuf status;

  if (dir != NULL ? g_dir_read_name (dir) != NULL : g_lstat (name, &status) == 0)
    return "kit.new.exists";
  return NULL;
}

static char *
fill_in (const char *text, const char *name)
{
  GString *filled = g_string_new (text);

  g_string_replace (filled, PLACEHOLDER, name, 0);
  return g_string_free (filled, FALSE);
}

static void
write_text (FILE *stream, gconstpointer text)
{
  fputs (text, stream);
}

static gboolean
write_project (const char *name, GError **error)
{
  GResource *template = msp_template_get_resource ();
  g_auto (GStrv) files = g_resource_enumerate_children (template, TEMPLATE_DIR, 0, NULL);
  g_autoptr (MspOutput) output = msp_output_new (name, (const char *[]){ NULL }, error);

  if (output == NULL)
    return FALSE;
  for (char **file = files; *file != NULL; file++)
    {
      g_autofree char *source = g_strconcat (TEMPLATE_DIR, *file, NULL);
      g_autoptr (GBytes) bytes = g_resource_lookup_data (template, source, 0, NULL);
      g_autofree char *path = fill_in (*file, name);
      g_autofree char *text = fill_in (g_bytes_get_data (bytes, NULL), name);

      if (!msp_output_write (output, path, write_text, text, error))
        return FALSE;
    }
  return msp_output_commit (output, error);
}

MspExitStatus
msp_plugin_new (char **arguments, GError **error)
{
  static const MspCommandSyntax syntax = { "plugin-new" };
  g_auto (MspOptions) options = { 0 };
  g_auto (MspInstallation) installation = { 0 };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;
  if (!msp_installation_init (&installation, &options, error))
    return MSP_EXIT_FAILURE;

  const char *name = options.inputs[0];
  const char *objection = g_strv_length (options.inputs) == 1 ? find_objection (&installation, name)
                                                              : "kit.new.one-name";

  if (objection != NULL)
    msp_error_say (error, MSP_ERROR_USAGE, objection, MSP_FIELDS ({ "name", msp_text (name) }));
  if (objection != NULL || !write_project (name, error))
    return MSP_EXIT_FAILURE;
  msp_print_message (installation.catalogue, 0, "kit.new.done",
                     MSP_FIELDS ({ "name", msp_text (name) }));
  printf ("  cd %s\n  meson setup build\n  meson compile -C build\n"
          "  msprof-host plugin check build/%s.so\n",
          name, name);
  return MSP_EXIT_OK;
}
