#include "core/host/analyzer-info.h"

#include "core/base/error.h"
#include "core/host/budget.h"
#include "core/host/call-results.h"
#include "core/host/options.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"

void
msp_analyzer_info_free (MspAnalyzerInfo *self)
{
  for (guint i = 0; i < self->n_options; i++)
    {
      g_free ((char *)self->options[i].name);
      g_free ((char *)self->options[i].default_value);
      g_free ((char *)self->options[i].help);
    }
  g_free (self->options);
  g_free (self->name);
  g_free (self->version);
  g_free (self->summary);
  g_free (self->path);
  g_strfreev (self->needed_analyzers);
  g_strfreev (self->optional_analyzers);
  g_strfreev (self->file_patterns);
  msp_reason_clear (&self->load_failure);
  g_free (self);
}

static gboolean
is_made_of (const char *name, const char *characters)
{
  return *name != '\0' && name[strspn (name, characters)] == '\0';
}

static gboolean
has_valid_default (const MspOption *option)
{
  g_autoptr (JsonNode) value = msp_option_parse (option->type, option->default_value);

  return value != NULL;
}

static gboolean
check_option (const MspOption *option, GError **error)
{
  const char *fault = NULL;

  if (!is_made_of (option->name, NAME_CHARACTERS "."))
    fault = "its name may hold only letters, digits, '-', '_' and '.'";
  else if (option->type < MSP_OPTION_BOOL || option->type > MSP_OPTION_TEXT)
    fault = "its type is unknown";
  else if (option->default_value != NULL && !has_valid_default (option))
    fault = "its default is not of its type";
  if (fault != NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "option '%s': %s", option->name, fault);
  return fault == NULL;
}

static gboolean
read_options (MspAnalyzerInfo *self, GVariant *list, GError **error)
{
  self->n_options = (guint)g_variant_n_children (list);
  self->options = g_new0 (MspOption, self->n_options);
  for (guint i = 0; i < self->n_options; i++)
    {
      MspOption *option = &self->options[i];

      option->struct_size = sizeof *option;
      g_variant_get_child (list, i, "(usmss)", &option->type, &option->name, &option->default_value,
                           &option->help);
      if (!check_option (option, error))
        return FALSE;
    }
  return TRUE;
}

/* An optional table may be one that only a later host has. */
static gboolean
read_tables (char **names, gboolean are_needed, MspTableSet *tables, GError **error)
{
  for (; *names != NULL; names++)
    {
      int table = msp_table_find_public (*names);

      if (table >= 0)
        *tables |= MSP_TABLE_BIT (table);
      else if (are_needed)
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
                       "it needs the table '%s', which this host does not have", *names);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
check_name (const char *name, GError **error)
{
  if (is_made_of (name, NAME_CHARACTERS) && strcmp (name, MSP_HOST_SECTION) != 0)
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
               "a name holds only letters, digits, '-' and '_', and is not '" MSP_HOST_SECTION "'");
  return FALSE;
}

static gboolean
check_flags (guint32 flags, GError **error)
{
  guint32 unknown =
      flags & ~(guint32)(MSP_ANALYZER_DEFAULT | MSP_ANALYZER_USES_BASELINE | MSP_ANALYZER_SKIMS);

  if (unknown != 0)
    g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN, "its flags 0x%x are unknown", unknown);
  return unknown == 0;
}

static gboolean
check_patterns (char **patterns, GError **error)
{
  for (; *patterns != NULL; patterns++)
    if (!msp_is_plain_relative_path (*patterns))
      {
        g_set_error (error, MSP_ERROR, MSP_ERROR_PLUGIN,
                     "file pattern '%s': it must be a relative path, without '.' or '..'",
                     *patterns);
        return FALSE;
      }
  return TRUE;
}

MspAnalyzerInfo *
msp_analyzer_info_new (GVariant *descriptor, const char *path, GError **error)
{
  g_autoptr (MspAnalyzerInfo) self = g_new0 (MspAnalyzerInfo, 1);
  g_autoptr (GVariant) options = NULL;
  g_auto (GStrv) needed_tables = NULL;
  g_auto (GStrv) optional_tables = NULL;

  self->path = g_strdup (path);
  g_variant_get (descriptor, "(sssubb@*^as^as^as^as^as)", &self->name, &self->version,
                 &self->summary, &self->flags, &self->has_map, &self->has_reduce, &options,
                 &needed_tables, &optional_tables, &self->needed_analyzers,
                 &self->optional_analyzers, &self->file_patterns);
  if (check_name (self->name, error) && check_flags (self->flags, error)
      && check_patterns (self->file_patterns, error) && read_options (self, options, error)
      && read_tables (needed_tables, TRUE, &self->needed_tables, error)
      && read_tables (optional_tables, FALSE, &self->optional_tables, error))
    return g_steal_pointer (&self);
  g_prefix_error (error, "analyzer '%s': ", self->name);
  return NULL;
}

MspAnalyzerInfo *
msp_analyzer_info_new_stand_in (const char *path)
{
  MspAnalyzerInfo *self = g_new0 (MspAnalyzerInfo, 1);
  g_autofree char *file_name = g_filename_display_basename (path);
  const char *stem = g_str_has_prefix (file_name, "lib") ? file_name + strlen ("lib") : file_name;

  self->name = g_strndup (stem, strlen (stem) - strlen (".so"));
  self->version = g_strdup ("");
  self->summary = g_strdup ("");
  self->path = g_strdup (path);
  self->needed_analyzers = g_new0 (char *, 1);
  self->optional_analyzers = g_new0 (char *, 1);
  self->file_patterns = g_new0 (char *, 1);
  return self;
}

char **
msp_analyzers_file_patterns (const GPtrArray *analyzers)
{
  GPtrArray *patterns = g_ptr_array_new ();

  for (guint i = 0; i < analyzers->len; i++)
    for (char **pattern = ((const MspAnalyzerInfo *)analyzers->pdata[i])->file_patterns;
         *pattern != NULL; pattern++)
      if (!g_ptr_array_find_with_equal_func (patterns, *pattern, g_str_equal, NULL))
        g_ptr_array_add (patterns, g_strdup (*pattern));
  g_ptr_array_add (patterns, NULL);
  return (char **)g_ptr_array_free (patterns, FALSE);
}
