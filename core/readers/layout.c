#include "core/readers/layout.h"

#include <msprof/types.h>
#include <string.h>

#define FRAMEWORK_FOLDERS "ASCEND_PROFILER_OUTPUT|FRAMEWORK"
#define MSPROF_FOLDERS "mindstudio_profiler_output|mindstudio_profiler_log|analyze"
#define GRAPH_DUMP_FOLDERS "pid_*_deviceid_*"
#define DEVICE_SUBFOLDERS "data|sqlite|timeline|summary"

/* GPatternSpec would be compiled anew for each of millions of names. */
static gboolean
matches_pattern (const char *name, const char *pattern, const char *pattern_end)
{
  const char *after_star = NULL;
  const char *retry = NULL;

  while (*name != '\0')
    if (pattern < pattern_end && *pattern == '*')
      {
        after_star = ++pattern;
        retry = name;
      }
    else if (pattern < pattern_end && *pattern == *name)
      {
        pattern++;
        name++;
      }
    else if (after_star != NULL)
      {
        pattern = after_star;
        name = ++retry;
      }
    else
      return FALSE;

  while (pattern < pattern_end && *pattern == '*')
    pattern++;
  return pattern == pattern_end;
}

gboolean
msp_name_matches (const char *name, const char *patterns)
{
  while (patterns != NULL)
    {
      const char *end = strchrnul (patterns, '|');

      if (matches_pattern (name, patterns, end))
        return TRUE;
      patterns = *end != '\0' ? end + 1 : NULL;
    }
  return FALSE;
}

static const char *
last_part (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

static void
move_up (char **folder)
{
  g_autofree char *inner = *folder;

  *folder = g_path_get_dirname (inner);
}

static gint32
number_after (const char *name, const char *prefix)
{
  gint64 number = 0;

  if (!g_str_has_prefix (name, prefix)
      || !g_ascii_string_to_signed (name + strlen (prefix), 10, 0, G_MAXINT32, &number, NULL))
    return MSP_NULL_I32;
  return (gint32)number;
}

static gboolean
is_msprof_side (const char *folder)
{
  return g_str_equal (last_part (folder), "host")
         || number_after (last_part (folder), "device_") != MSP_NULL_I32;
}

/* Users name folders `device_3` or `data` too, so those count only where msprof puts them. */
static void
leave_msprof_subfolders (MspPlace *self)
{
  g_autofree char *parent = g_path_get_dirname (self->root);
  gboolean is_below_side =
      msp_name_matches (last_part (self->root), DEVICE_SUBFOLDERS) && is_msprof_side (parent);

  if (is_below_side)
    {
      move_up (&self->root);
      move_up (&parent);
    }
  if (is_msprof_side (self->root)
      && (is_below_side || g_str_has_prefix (last_part (parent), "PROF_")
          || msp_name_matches (self->name, "info.json*|*_info*|sample.json*")))
    self->device = number_after (last_part (self->root), "device_");
  else if (!msp_name_matches (last_part (self->root), MSPROF_FOLDERS))
    return;

  self->is_msprof = TRUE;
  move_up (&self->root);
}

/* All ranks rotate their files in one folder, so those of one process get a root of their own. */
static char *
monitor_root (const char *path)
{
  const char *after_pid = strchr (last_part (path) + strlen ("msmonitor_"), '_');

  return g_strdup_printf ("%.*s_*%s", (int)(after_pid - path), path, strrchr (path, '_'));
}

MspPlace
msp_place_of (const char *path)
{
  if (msp_name_matches (last_part (path), MSP_MONITOR_FILE_NAMES))
    return (MspPlace){ last_part (path), monitor_root (path), MSP_NULL_I32 };

  MspPlace self = { last_part (path), g_path_get_dirname (path), MSP_NULL_I32 };

  self.marks_framework = msp_name_matches (self.name, "profiler_info*.json");
  if (msp_name_matches (last_part (self.root), FRAMEWORK_FOLDERS))
    {
      self.marks_framework = TRUE;
      move_up (&self.root);
    }
  else if (g_str_equal (last_part (self.root), "host_info") /* in MindSpore's `profiler` */
           || msp_name_matches (last_part (self.root), GRAPH_DUMP_FOLDERS))
    move_up (&self.root);
  else if (!self.marks_framework)
    {
      leave_msprof_subfolders (&self);
      self.is_msprof |= g_str_has_prefix (last_part (self.root), "PROF_");
    }
  return self;
}

void
msp_place_clear (MspPlace *self)
{
  g_clear_pointer (&self->root, g_free);
}

char *
msp_layout_outer_root (const char *root)
{
  return g_str_has_prefix (last_part (root), "PROF_") ? g_path_get_dirname (root) : NULL;
}

gint32
msp_layout_rank_in_name (const char *path)
{
  g_autofree char *name = g_ascii_strdown (last_part (path), -1);

  for (const char *word = strstr (name, "rank"); word != NULL; word = strstr (word + 1, "rank"))
    {
      const char *digits = word + strlen ("rank");

      digits += *digits == '_' || *digits == '-';

      gsize length = strspn (digits, "0123456789");
      if ((word == name || !g_ascii_isalnum (word[-1])) && length > 0 && length < 7)
        return (gint32)g_ascii_strtoll (digits, NULL, 10);
    }
  return MSP_NULL_I32;
}

gint32
msp_layout_rank_of_info (const char *name)
{
  if (!msp_name_matches (name, "profiler_info_*.json"))
    return MSP_NULL_I32;

  g_autofree char *stem = g_strndup (name, strlen (name) - strlen (".json"));
  return number_after (stem, "profiler_info_");
}

char *
msp_layout_tag_in_name (const char *path)
{
  static const char *const stems[] = {
    "trace_view",    "kernel_details",  "step_trace_time", "communication_matrix",
    "communication", "operator_memory", "memory_record",   "npu_module_mem",
    "op_statistic",  "l2_cache",        "profiler_info",   "profiler_metadata",
  };
  const char *name = last_part (path);
  const char *ending = strrchr (name, '.');
  g_autoptr (GString) tag = g_string_new_len (name, ending != NULL ? ending - name : -1);

  for (gsize i = 0; i < G_N_ELEMENTS (stems); i++)
    g_string_replace (tag, stems[i], "", 1);
  return g_strdup (g_strstrip (g_strdelimit (tag->str, "_-.", ' ')));
}

gboolean
msp_layout_is_raw (const char *path)
{
  return msp_name_matches (path, "*/data/*.slice_*|*/FRAMEWORK/torch.*|*/FRAMEWORK/mindspore.*")
         && !msp_name_matches (path, "*.json|*.csv");
}
