#include "core/readers/saved/facts.h"

#include "core/model/resolve.h"

#include <string.h>

#define DIAGNOSTIC_TYPE "(ssmsa{sv})"
/* Later than any step can end, yet the distance of two such times is still a number. */
#define LATEST_NS (MSP_LATEST_START_NS / 8 * 9)
#define MAX_NAME_BYTES 64

/* The numbers of a profile and its sighting. One that is null, or out of range, is not stored. */
typedef struct {
  gint64 rank, device, damage_count, start_ns, end_ns, first_step, last_step, world_size,
      assumed_rank_count, contents;
} Numbers;

#define NUMBER(name, lowest, highest, absent)                                                      \
  {                                                                                                \
#name, offsetof(Numbers, name), lowest, highest, absent                                        \
  }
static const struct {
  const char *name;
  gsize offset;
  gint64 lowest;
  gint64 highest;
  gint64 absent;
} numbers[] = {
  NUMBER (rank, 0, G_MAXINT32, MSP_NULL_I32),
  NUMBER (device, -G_MAXINT32, G_MAXINT32, MSP_NULL_I32),
  NUMBER (damage_count, 1, G_MAXUINT32, 0),
  NUMBER (start_ns, -LATEST_NS, LATEST_NS, MSP_NULL_I64),
  NUMBER (end_ns, -LATEST_NS, LATEST_NS, MSP_NULL_I64),
  NUMBER (first_step, -G_MAXINT32, G_MAXINT32, MSP_NULL_I32),
  NUMBER (last_step, -G_MAXINT32, G_MAXINT32, MSP_NULL_I32),
  NUMBER (world_size, 1, MSP_LARGEST_WORLD_SIZE, MSP_NULL_I32),
  NUMBER (assumed_rank_count, 1, G_MAXINT32, 0),
  NUMBER (contents, 1, G_MAXUINT32, 0),
};
#undef NUMBER

static const char *const level_names[] = {
  [MSP_DIAGNOSTIC_INFO] = "info",
  [MSP_DIAGNOSTIC_WARNING] = "warning",
  [MSP_DIAGNOSTIC_DAMAGE] = "damage",
};

GVariant *
msp_facts_describe_profile (const MspSighting *sighting, const MspProfile *profile,
                            const MspBlock *block)
{
  Numbers values = { profile->rank,       profile->device,      profile->damage_count,
                     sighting->start_ns,  sighting->end_ns,     sighting->first_step,
                     sighting->last_step, sighting->world_size, sighting->assumed_rank_count,
                     sighting->contents };
  /* From the block and not the sighting, which --redact does not reach. */
  const char *host = msp_block_metadata (block, "host.uid");
  GVariantBuilder facts;

  g_variant_builder_init (&facts, G_VARIANT_TYPE_VARDICT);
  g_variant_builder_add (&facts, "{sv}", "format", g_variant_new_string (profile->format));
  g_variant_builder_add (&facts, "{sv}", "platform", g_variant_new_string (profile->platform));
  g_variant_builder_add (&facts, "{sv}", "source", g_variant_new_string (profile->source));
  if (host != NULL)
    g_variant_builder_add (&facts, "{sv}", "host", g_variant_new_string (host));
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      gint64 value = G_STRUCT_MEMBER (gint64, &values, numbers[i].offset);

      if (value >= numbers[i].lowest && value <= numbers[i].highest)
        g_variant_builder_add (&facts, "{sv}", numbers[i].name, g_variant_new_int64 (value));
    }
  return g_variant_builder_end (&facts);
}

/* Such names end up in message ids, file names and markup. */
static gboolean
is_plain_name (const char *name)
{
  gsize length = strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789.-_");

  return g_ascii_isalpha (name[0]) && length <= MAX_NAME_BYTES && name[length] == '\0';
}

static gboolean
read_numbers (const MspSaved *saved, GVariant *facts, Numbers *values, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      g_autoptr (GVariant) stored = g_variant_lookup_value (facts, numbers[i].name, NULL);
      gint64 *value = G_STRUCT_MEMBER_P (values, numbers[i].offset);

      *value = numbers[i].absent;
      if (stored == NULL)
        continue;
      if (!g_variant_is_of_type (stored, G_VARIANT_TYPE_INT64))
        return msp_saved_refuse (saved, numbers[i].name, "malformed", error);
      *value = g_variant_get_int64 (stored);
      if (*value < numbers[i].lowest || *value > numbers[i].highest)
        return msp_saved_refuse (saved, numbers[i].name, "malformed", error);
    }
  return TRUE;
}

gboolean
msp_facts_read_profile (const MspSaved *saved, guint index, MspProfile *profile,
                        MspSighting *sighting, GError **error)
{
  GVariant *facts = msp_saved_facts (saved, index);
  const char *host = NULL;
  Numbers values = { 0 };

  if (!read_numbers (saved, facts, &values, error))
    return FALSE;
  *profile = (MspProfile){ .rank = (gint32)values.rank,
                           .device = (gint32)values.device,
                           .damage_count = (guint32)values.damage_count };
  if (!g_variant_lookup (facts, "format", "&s", &profile->format)
      || !g_variant_lookup (facts, "platform", "&s", &profile->platform)
      || !g_variant_lookup (facts, "source", "&s", &profile->source)
      || !is_plain_name (profile->format) || !is_plain_name (profile->platform))
    return msp_saved_refuse (saved, "facts", "malformed", error);

  *sighting = (MspSighting){ .start_ns = values.start_ns,
                             .end_ns = values.end_ns,
                             .first_step = (gint32)values.first_step,
                             .last_step = (gint32)values.last_step,
                             .world_size = (gint32)values.world_size,
                             .assumed_rank_count = (guint)values.assumed_rank_count,
                             .contents = (guint)values.contents };
  if (g_variant_lookup (facts, "host", "&s", &host))
    {
      sighting->host_hash = g_str_hash (host);
      sighting->host_uid = g_ascii_strtoull (host, NULL, 10);
    }
  return TRUE;
}

static GVariant *
describe_cell (MspCell cell)
{
  switch (cell.type)
    {
    case MSP_TYPE_I64:
      return g_variant_new_int64 (cell.as.integer);
    case MSP_TYPE_F64:
      return g_variant_new_double (cell.as.real);
    case MSP_TYPE_TEXT:
      return g_variant_new_string (cell.as.text);
    case MSP_TYPE_BOOL:
      return g_variant_new_boolean (cell.as.integer != 0);
    default:
      return g_variant_new_tuple (NULL, 0);
    }
}

static MspCell
read_cell (GVariant *value)
{
  switch (g_variant_classify (value))
    {
    case G_VARIANT_CLASS_INT64:
      return msp_int (g_variant_get_int64 (value));
    case G_VARIANT_CLASS_DOUBLE:
      return msp_real (g_variant_get_double (value));
    case G_VARIANT_CLASS_STRING:
      return msp_text (g_variant_get_string (value, NULL));
    case G_VARIANT_CLASS_BOOLEAN:
      return msp_bool (g_variant_get_boolean (value));
    default:
      return msp_null ();
    }
}

GVariant *
msp_facts_describe_file (const char *const *origins, const char *const *file_patterns,
                         const GPtrArray *diagnostics)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a" DIAGNOSTIC_TYPE));
  for (guint i = 0; i < diagnostics->len; i++)
    {
      const MspDiagnostic *item = diagnostics->pdata[i];
      GVariantBuilder fields;

      g_variant_builder_init (&fields, G_VARIANT_TYPE_VARDICT);
      for (guint32 k = 0; k < item->n_fields; k++)
        g_variant_builder_add (&fields, "{sv}", item->fields[k].name,
                               describe_cell (item->fields[k].value));
      g_variant_builder_add (&list, DIAGNOSTIC_TYPE, level_names[item->level], item->code,
                             item->file, &fields);
    }
  return g_variant_new_parsed ("{'origins': <%^as>, 'file_patterns': <%^as>, 'diagnostics': %v}",
                               origins, file_patterns, g_variant_builder_end (&list));
}

static gboolean
add_diagnostic (GVariant *item, const char *prefix, MspDiagnostics *diagnostics)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (MspField));
  g_autoptr (GVariantIter) iter = NULL;
  const char *level_name = NULL;
  const char *code = NULL;
  const char *file = NULL;
  const char *name = NULL;
  GVariant *value = NULL;
  guint level = 0;

  g_variant_get (item, "(&s&sm&sa{sv})", &level_name, &code, &file, &iter);
  while (level < G_N_ELEMENTS (level_names) && !g_str_equal (level_names[level], level_name))
    level++;
  if (level == G_N_ELEMENTS (level_names) || !is_plain_name (code))
    return FALSE;

  /* The texts lie in the directory, and so outlive each value. */
  while (g_variant_iter_loop (iter, "{&sv}", &name, &value))
    g_array_append_vals (fields, &(MspField){ name, read_cell (value) }, 1);

  g_autofree char *path = file != NULL ? g_strconcat (prefix, file, NULL) : NULL;
  msp_diagnostics_add (diagnostics, level, code, path, (const void *)fields->data, fields->len);
  return TRUE;
}

gboolean
msp_facts_read_diagnostics (const MspSaved *saved, const char *prefix, MspDiagnostics *diagnostics,
                            GError **error)
{
  g_autoptr (GVariant) list = g_variant_lookup_value (msp_saved_about (saved), "diagnostics",
                                                      G_VARIANT_TYPE ("a" DIAGNOSTIC_TYPE));
  gboolean is_sound = list != NULL;

  for (gsize i = 0; is_sound && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      is_sound = add_diagnostic (item, prefix, diagnostics);
    }
  return is_sound || msp_saved_refuse (saved, "diagnostics", "malformed", error);
}

void
msp_facts_read_origins (const MspSaved *saved, GPtrArray *origins)
{
  g_autofree const char **paths = NULL;

  if (g_variant_lookup (msp_saved_about (saved), "origins", "^a&s", &paths))
    for (gsize i = 0; paths[i] != NULL; i++)
      g_ptr_array_add (origins, g_strdup (paths[i]));
}

gboolean
msp_facts_have_pattern (const MspSaved *saved, const char *pattern)
{
  g_autofree const char **patterns = NULL;

  return g_variant_lookup (msp_saved_about (saved), "file_patterns", "^a&s", &patterns)
         && g_strv_contains (patterns, pattern);
}

gboolean
msp_saved_validate (const MspSaved *saved, GError **error)
{
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  gboolean is_sound = msp_facts_read_diagnostics (saved, "", diagnostics, error);
  MspProfile profile;
  MspSighting sighting;

  for (guint i = 0; is_sound && i < msp_saved_count (saved); i++)
    is_sound = msp_facts_read_profile (saved, i, &profile, &sighting, error)
               && msp_saved_check (saved, i, error);
  return is_sound;
}

gboolean
msp_saved_validate_bytes (const void *data, gsize size_bytes, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size_bytes);
  g_autoptr (MspSaved) saved = msp_saved_open_unsummed (bytes, "bytes", error);

  return saved != NULL && msp_saved_validate (saved, error);
}
