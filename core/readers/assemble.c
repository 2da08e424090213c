#include "core/readers/assemble.h"

#include "core/readers/choose.h"
#include "core/readers/combine.h"
#include "core/readers/processes.h"

typedef struct {
  MspProfileFunc func;
  gpointer data;
  MspDiagnostics *diagnostics;
} Receiver;

/* The fragments of one profile. */
typedef struct {
  const char *source;
  GPtrArray *fragments;
  gboolean has_siblings; /* other devices also use the fragments that name no device */
} Parts;

static MspProfile
identify (const Parts *parts, const GPtrArray *chosen)
{
  const MspFragment *first = chosen->pdata[0];
  MspRankOrigin best_origin = MSP_RANK_UNKNOWN;
  MspProfile profile = {
    .rank = parts->has_siblings ? MSP_NULL_I32 : msp_layout_rank_in_name (parts->source),
    .device = MSP_NULL_I32,
    .format = first->format->name,
    .platform = first->platform != NULL ? first->platform : first->format->platform,
    .source = parts->source,
  };

  for (guint i = 0; i < parts->fragments->len; i++)
    {
      const MspFragment *fragment = parts->fragments->pdata[i];

      /* One rank cannot be true of several devices. */
      if (fragment->rank_origin > best_origin
          && (!parts->has_siblings || fragment->device != MSP_NULL_I32))
        {
          best_origin = fragment->rank_origin;
          profile.rank = fragment->rank;
        }
      if (fragment->device != MSP_NULL_I32
          && (profile.device == MSP_NULL_I32 || (fragment->topics & MSP_TOPIC_KERNEL_TABLE)))
        profile.device = fragment->device;
    }
  for (guint i = 0; i < chosen->len; i++)
    profile.damage_count += ((const MspFragment *)chosen->pdata[i])->damage_count;
  return profile;
}

static void
note_other_formats (MspDraft *draft, const Parts *parts, const char *own_format)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < parts->fragments->len; i++)
    {
      const MspFormat *format = ((const MspFragment *)parts->fragments->pdata[i])->format;

      if (format != NULL && !g_str_equal (format->name, own_format)
          && strstr (names->str, format->name) == NULL)
        g_string_append_printf (names, "%s%s", names->len > 0 ? "," : "", format->name);
    }
  if (names->len > 0)
    msp_draft_set_metadata (draft, "other_formats", names->str);
}

/* The first value for a name stays, so fallbacks come last. */
static void
add_metadata (MspDraft *draft, const Parts *parts, const MspCombining *combining)
{
  for (int is_fallback = FALSE; is_fallback <= TRUE; is_fallback++)
    for (guint i = 0; i < parts->fragments->len; i++)
      {
        MspFragment *fragment = parts->fragments->pdata[i];

        if (fragment->format != NULL || fragment->is_fallback != is_fallback)
          continue;

        g_autoptr (MspDraft) metadata = msp_combining_take_draft (combining, fragment);
        msp_draft_absorb (draft, metadata);
      }
}

static gboolean
assemble_profile (const Parts *parts, const Receiver *receiver, GError **error)
{
  g_autoptr (GPtrArray) chosen = msp_choose_fragments (parts->fragments);

  if (chosen->len == 0)
    return TRUE;

  MspProfile profile = identify (parts, chosen);
  g_autoptr (MspDiagnostics) own = msp_diagnostics_new ();
  MspCombining combining = { parts->source, parts->has_siblings, own };
  g_autoptr (MspDraft) draft = msp_combine_fragments (&combining, chosen);
  const MspFormat *format = ((const MspFragment *)chosen->pdata[0])->format;

  add_metadata (draft, parts, &combining);
  note_other_formats (draft, parts, profile.format);
  if (format->complete != NULL)
    format->complete (draft, &profile, own);
  profile.damage_count += msp_diagnostics_count (own, MSP_DIAGNOSTIC_DAMAGE);
  msp_diagnostics_take (receiver->diagnostics, own);
  return receiver->func (&profile, draft, receiver->data, error);
}

static gboolean
are_rivals (const MspFragment *a, const MspFragment *b)
{
  return a->format != NULL && a->format == b->format && (a->topics & b->topics) != 0;
}

/* Files disagree on how devices are numbered, so only one kind of data given for two devices
 * shows that there are several. */
static gboolean
has_several_devices (const GPtrArray *fragments)
{
  for (guint i = 0; i < fragments->len; i++)
    for (guint j = 0; j < i; j++)
      {
        const MspFragment *a = fragments->pdata[i];
        const MspFragment *b = fragments->pdata[j];

        if (are_rivals (a, b) && a->device != b->device && a->device != MSP_NULL_I32
            && b->device != MSP_NULL_I32)
          return TRUE;
      }
  return FALSE;
}

/* msprof writes one analysis for a folder, and does not say which of its devices that is of. */
static void
drop_unattributed (GPtrArray *fragments, MspDiagnostics *diagnostics)
{
  for (guint i = fragments->len; i > 0; i--)
    {
      const MspFragment *fragment = fragments->pdata[i - 1];

      if (fragment->device != MSP_NULL_I32 || fragment->format == NULL
          || (fragment->topics & ~(MSP_TOPIC_COMM_TIMES | MSP_TOPIC_COMM_MATRIX)) != 0
          || msp_fragment_is_empty (fragment))
        continue;
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "file.device-unknown",
                           fragment->path, NULL, 0);
      g_ptr_array_remove_index (fragments, i - 1);
    }
}

static gboolean
assemble_devices (const char *source, GPtrArray *fragments, const Receiver *receiver,
                  GError **error)
{
  if (!has_several_devices (fragments))
    return assemble_profile (&(Parts){ source, fragments, FALSE }, receiver, error);

  drop_unattributed (fragments, receiver->diagnostics);
  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *leader = fragments->pdata[i];
      g_autoptr (GPtrArray) own = g_ptr_array_new ();
      gboolean is_first_of_device = leader->device != MSP_NULL_I32;
      gboolean has_own_data = FALSE;

      for (guint j = 0; j < fragments->len && is_first_of_device; j++)
        {
          MspFragment *fragment = fragments->pdata[j];

          is_first_of_device = j >= i || fragment->device != leader->device;
          has_own_data |= fragment->device == leader->device && fragment->format != NULL;
          if (fragment->device == leader->device || fragment->device == MSP_NULL_I32)
            g_ptr_array_add (own, fragment);
        }
      if (is_first_of_device && has_own_data
          && !assemble_profile (&(Parts){ source, own, TRUE }, receiver, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
assemble_processes (const char *source, GPtrArray *fragments, const Receiver *receiver,
                    GError **error)
{
  g_autoptr (GPtrArray) groups = msp_group_by_process (fragments);

  for (guint i = 0; i < groups->len; i++)
    if (!assemble_devices (source, groups->pdata[i], receiver, error))
      return FALSE;
  return TRUE;
}

/* `rank0.csv` beside `rank1.csv` is two profiles, but a renamed trace beside its table is one. */
static gboolean
stands_alone (const MspFragment *fragment, const GPtrArray *fragments)
{
  for (guint i = 0; i < fragments->len && fragment->is_renamed && !fragment->is_standalone; i++)
    {
      const MspFragment *other = fragments->pdata[i];

      if (are_rivals (fragment, other) && !g_str_equal (fragment->path, other->path))
        return TRUE;
    }
  return fragment->is_standalone;
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(MspFragment *const *)left)->path, (*(MspFragment *const *)right)->path);
}

/* Files that were renamed alike, as `rank1_trace_view.json` and `rank1_kernel_details.csv`, have
 * the same key. */
static char *
key_of (const MspFragment *fragment)
{
  return fragment->is_standalone ? g_strconcat ("/", fragment->path, NULL)
                                 : msp_layout_tag_in_name (fragment->path);
}

/* Moves the files that are not part of the folder's own profile from @shared to a list for each. */
static GPtrArray *
take_loose_profiles (GPtrArray *shared)
{
  GPtrArray *profiles = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  guint kept = 0;

  for (guint i = 0; i < shared->len; i++)
    {
      const MspFragment *fragment = shared->pdata[i];

      if (!stands_alone (fragment, shared))
        continue;

      g_autofree char *key = key_of (fragment);
      if (!g_hash_table_contains (by_key, key))
        {
          g_ptr_array_add (profiles, g_ptr_array_new ());
          g_hash_table_insert (by_key, g_strdup (key), profiles->pdata[profiles->len - 1]);
        }
      g_hash_table_insert (by_path, fragment->path, g_hash_table_lookup (by_key, key));
    }
  for (guint i = 0; i < shared->len; i++)
    {
      MspFragment *fragment = shared->pdata[i];
      g_autofree char *key = key_of (fragment);
      GPtrArray *profile = g_hash_table_lookup (by_path, fragment->path);

      if (profile == NULL && (profile = g_hash_table_lookup (by_key, key)) == NULL)
        shared->pdata[kept++] = fragment;
      else
        g_ptr_array_add (profile, fragment);
    }
  g_ptr_array_set_size (shared, (int)kept);
  return profiles;
}

static const char *
path_of (const GPtrArray *fragments, guint index)
{
  return ((const MspFragment *)fragments->pdata[index])->path;
}

gboolean
msp_assemble (const char *root, GPtrArray *fragments, MspDiagnostics *diagnostics,
              MspProfileFunc func, gpointer data, GError **error)
{
  g_autoptr (GPtrArray) shared = g_ptr_array_new ();
  Receiver receiver = { func, data, diagnostics };

  g_ptr_array_sort (fragments, compare_paths);
  g_ptr_array_extend (shared, fragments, NULL, NULL);

  g_autoptr (GPtrArray) loose = take_loose_profiles (shared);
  for (guint i = 0; i < loose->len; i++)
    if (!assemble_processes (path_of (loose->pdata[i], 0), loose->pdata[i], &receiver, error))
      return FALSE;

  gboolean is_one_bare_file =
      shared->len > 0 && g_str_equal (root, ".")
      && g_str_equal (path_of (fragments, 0), path_of (fragments, fragments->len - 1));
  return assemble_processes (is_one_bare_file ? path_of (shared, 0) : root, shared, &receiver,
                             error);
}
