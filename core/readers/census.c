#include "core/readers/census.h"

#include "core/base/error-text.h"
#include "core/readers/layout.h"

#include <string.h>

/* The ranks of one run create their folders within this many seconds. */
#define SAME_RUN_S 10
#define STAMP_DIGITS 14

typedef enum {
  HAS_DATA = 1 << 0,
  HAS_RAW = 1 << 1,
  IS_FRAMEWORK = 1 << 2,
  IS_MSPROF = 1 << 3,
} Traits;

struct MspCensus {
  GMutex lock;
  GTree *traits_by_root;
};

static int
compare_roots (gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
  return strcmp (left, right);
}

MspCensus *
msp_census_new (void)
{
  MspCensus *self = g_new0 (MspCensus, 1);

  g_mutex_init (&self->lock);
  self->traits_by_root = g_tree_new_full (compare_roots, NULL, g_free, NULL);
  return self;
}

void
msp_census_free (MspCensus *self)
{
  g_tree_unref (self->traits_by_root);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static Traits
traits_of (const MspCensus *self, const char *root)
{
  return root != NULL ? GPOINTER_TO_UINT (g_tree_lookup (self->traits_by_root, root)) : 0;
}

static void
add_traits (MspCensus *self, const char *root, Traits traits)
{
  g_tree_insert (self->traits_by_root, g_strdup (root),
                 GUINT_TO_POINTER (traits | traits_of (self, root)));
}

GVariant *
msp_census_describe (const MspCensus *self)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(ayu)"));
  for (GTreeNode *node = g_tree_node_first (self->traits_by_root); node != NULL;
       node = g_tree_node_next (node))
    g_variant_builder_add (&list, "(^ayu)", g_tree_node_key (node),
                           GPOINTER_TO_UINT (g_tree_node_value (node)));
  return g_variant_builder_end (&list);
}

void
msp_census_merge (MspCensus *self, GVariant *description)
{
  GVariantIter iter;
  const char *root = NULL;
  guint32 traits = 0;

  g_variant_iter_init (&iter, description);
  while (g_variant_iter_next (&iter, "(^&ayu)", &root, &traits))
    add_traits (self, root, traits);
}

static gboolean
is_framework (const MspCensus *self, const char *root)
{
  return root != NULL
         && ((traits_of (self, root) & IS_FRAMEWORK) != 0
             || msp_name_matches (root, "*_ascend_pt|*_ascend_ms"));
}

void
msp_census_add (MspCensus *self, const char *path, gboolean has_data)
{
  g_auto (MspPlace) place = msp_place_of (path);
  Traits traits = (has_data ? HAS_DATA : 0) | (msp_layout_is_raw (path) ? HAS_RAW : 0)
                  | (place.marks_framework ? IS_FRAMEWORK : 0) | (place.is_msprof ? IS_MSPROF : 0);

  if (traits == 0)
    return;
  g_mutex_lock (&self->lock);
  add_traits (self, place.root, traits);
  g_mutex_unlock (&self->lock);
}

/* With those of the `PROF_*` folders that belong to it. */
static Traits
traits_with_inner (const MspCensus *self, const char *root)
{
  g_autofree char *prefix =
      g_str_equal (root, ".") ? g_strdup ("./PROF_") : g_strconcat (root, "/PROF_", NULL);
  Traits traits = traits_of (self, root);

  for (GTreeNode *node = g_tree_lower_bound (self->traits_by_root, prefix);
       is_framework (self, root) && node != NULL
       && g_str_has_prefix (g_tree_node_key (node), prefix);
       node = g_tree_node_next (node))
    traits |= GPOINTER_TO_UINT (g_tree_node_value (node));
  return traits;
}

gboolean
msp_census_is_raw (MspCensus *self, const char *root)
{
  g_mutex_lock (&self->lock);
  Traits traits = traits_with_inner (self, root);
  g_mutex_unlock (&self->lock);
  return (traits & HAS_RAW) != 0;
}

/* The last `YYYYMMDDhhmmss[mmm]` in the folder's name, in seconds; 0 if it has none. */
static gint64
time_in_name_s (const char *root)
{
  g_autofree char *name = g_path_get_basename (root);
  g_auto (GStrv) words = g_strsplit (name, "_", -1);
  gint64 time_s = 0;

  for (guint i = 0; words[i] != NULL; i++)
    if (strspn (words[i], "0123456789") >= STAMP_DIGITS)
      {
        g_autofree char *text = g_strdup_printf ("%.8sT%.6sZ", words[i], words[i] + 8);
        g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (text, NULL);

        time_s = time != NULL ? g_date_time_to_unix (time) : time_s;
      }
  return time_s;
}

/* The command will be pasted into a shell, so a name that one could act on stays out of it. */
static char *
name_for_command (const char *root)
{
  g_autofree char *absolute = g_canonicalize_filename (root, NULL);
  g_autofree char *name = g_path_get_basename (absolute);

  for (const char *c = name; *c != '\0'; c++)
    if (!g_ascii_isalnum (*c) && (guchar)*c < 0x80 && strchr ("._-+", *c) == NULL)
      return g_strdup ("FOLDER");
  return g_steal_pointer (&name);
}

static char *
export_command (const MspCensus *self, const char *root)
{
  g_autofree char *name = name_for_command (root);

  if (!is_framework (self, root))
    return g_strdup_printf ("msprof --export=on --output=%s && msprof --analyze=on --output=%s",
                            name, name);
  return g_strdup_printf ("python -c \"from %s.profiler.profiler import analyse; analyse('%s')\"",
                          strstr (name, "_ascend_ms") != NULL ? "mindspore" : "torch_npu", name);
}

/* The folder of each profile, in order. */
static GPtrArray *
list_profiles (MspCensus *self)
{
  GPtrArray *roots = g_ptr_array_new_with_free_func (g_free);

  for (GTreeNode *node = g_tree_node_first (self->traits_by_root); node != NULL;
       node = g_tree_node_next (node))
    {
      g_autofree char *outer = msp_layout_outer_root (g_tree_node_key (node));

      if (!is_framework (self, outer))
        g_ptr_array_add (roots, g_strdup (g_tree_node_key (node)));
      else if (traits_of (self, outer) == 0
               && (roots->len == 0 || !g_str_equal (roots->pdata[roots->len - 1], outer)))
        g_ptr_array_add (roots, g_steal_pointer (&outer));
    }
  return roots;
}

/* -1 if no folder gave data. */
static gint64
newest_with_data_s (const MspCensus *self, const GPtrArray *roots)
{
  gint64 newest_s = -1;

  for (guint i = 0; i < roots->len; i++)
    if (traits_with_inner (self, roots->pdata[i]) & HAS_DATA)
      newest_s = MAX (newest_s, time_in_name_s (roots->pdata[i]));
  return newest_s;
}

static void
refuse_raw (const MspCensus *self, const char *root, guint raw_count, GError **error)
{
  g_autofree char *command = export_command (self, root);

  msp_error_say (error, MSP_ERROR_INPUT, raw_count > 1 ? "fatal.raw-folders" : "fatal.raw",
                 MSP_FIELDS ({ "input", msp_text (root) }, { "count", msp_int (raw_count) },
                             { "command", msp_text (command) }));
}

gboolean
msp_census_report (MspCensus *self, MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (GPtrArray) roots = list_profiles (self);
  gint64 read_s = newest_with_data_s (self, roots);
  const char *newest_raw = NULL;
  guint raw_count = 0;

  for (guint i = 0; i < roots->len; i++)
    {
      const char *root = roots->pdata[i];
      Traits traits = traits_with_inner (self, root);

      if (traits & HAS_DATA)
        continue;
      if (read_s > 0 && time_in_name_s (root) > read_s + SAME_RUN_S)
        msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_DAMAGE, "capture.newest-unusable", root,
                             MSP_FIELDS ({ "gap_s", msp_int (time_in_name_s (root) - read_s) }));
      if ((traits & HAS_RAW) == 0)
        continue;

      g_autofree char *command = export_command (self, root);
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "profile.never-exported", root,
                           MSP_FIELDS ({ "command", msp_text (command) }));
      if (raw_count++ == 0 || time_in_name_s (root) > time_in_name_s (newest_raw))
        newest_raw = root;
    }

  if (read_s >= 0 || newest_raw == NULL)
    return TRUE;
  refuse_raw (self, newest_raw, raw_count, error);
  return FALSE;
}
