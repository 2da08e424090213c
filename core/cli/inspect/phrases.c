#include "core/cli/inspect/phrases.h"

#include "core/base/id-set.h"
#include "core/report/text.h"

#include <string.h>

#define MAX_LIST_CHARS 100
#define MAX_VARIANTS 4
/* Earlier times are taken to count from boot or from the start of profiling. */
#define YEAR_2001_NS (G_GINT64_CONSTANT (978307200) * 1000000000)

char *
msp_phrase (const MspSurvey *survey, const char *name, const MspField *fields, guint32 n_fields)
{
  g_autofree char *id = g_strconcat ("inspect.", name, NULL);
  char *text = msp_catalogue_format (survey->report->catalogue, id, fields, n_fields);

  return text != NULL ? text : g_steal_pointer (&id);
}

const char *
msp_phrase_word (const MspSurvey *survey, const char *group, const char *name)
{
  g_autofree char *id = g_strdup_printf ("inspect.%s.%s", group, name);
  const char *word = msp_catalogue_lookup (survey->report->catalogue, id);

  return word != NULL ? word : name;
}

static char *
spell_ids (const MspSurvey *survey, const GArray *ids)
{
  g_autofree char *list = msp_ids_to_text ((const gint32 *)(gpointer)ids->data, ids->len);

  if (strlen (list) <= MAX_LIST_CHARS)
    return g_steal_pointer (&list);
  *g_strrstr_len (list, MAX_LIST_CHARS, ",") = '\0';
  return msp_phrase (survey, "long-list",
                     MSP_FIELDS ({ "list", msp_text (list) }, { "count", msp_int (ids->len) }));
}

char *
msp_phrase_profiles (const MspSurvey *survey, const GPtrArray *profiles)
{
  g_autoptr (GArray) ranks = msp_survey_ranks (profiles);
  g_autofree char *list = spell_ids (survey, ranks);

  if (ranks->len < profiles->len)
    return msp_phrase (survey, profiles->len == 1 ? "profile" : "profiles",
                       MSP_FIELDS ({ "count", msp_int (profiles->len) }));
  return msp_phrase (survey, ranks->len == 1 ? "rank" : "ranks",
                     MSP_FIELDS ({ "ranks", msp_text (list) }));
}

char *
msp_phrase_time (const MspSurvey *survey, const MspCaptureSurvey *capture)
{
  if (capture->start_ns == MSP_NULL_I64)
    return msp_phrase (survey, "no-time", NULL, 0);

  g_autoptr (GDateTime) start = capture->start_ns >= YEAR_2001_NS
                                    ? g_date_time_new_from_unix_utc (capture->start_ns / 1000000000)
                                    : NULL;
  g_autofree char *date = start != NULL ? g_date_time_format (start, "%F %T UTC") : NULL;

  return msp_phrase (survey, date != NULL ? "time" : "time-without-date",
                     MSP_FIELDS ({ "date", msp_text (date) },
                                 { "span_us", msp_us (capture->end_ns - capture->start_ns) }));
}

static char *
say_devices (const MspSurvey *survey, const MspCaptureSurvey *capture)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < capture->profiles->len; i++)
    {
      const MspProfile *profile = capture->profiles->pdata[i];

      if (profile->device != MSP_NULL_I32)
        g_string_append_printf (list, "%s%d", list->len > 0 ? "," : "", profile->device);
    }

  g_autofree char *devices = msp_text_shorten (list->str, MAX_LIST_CHARS);
  g_autofree char *profiles = msp_phrase_profiles (survey, capture->profiles);

  return msp_phrase (
      survey, list->len > 0 ? "devices" : "no-ranks",
      MSP_FIELDS ({ "profiles", msp_text (profiles) }, { "devices", msp_text (devices) }));
}

char *
msp_phrase_ranks (const MspSurvey *survey, const MspCaptureSurvey *capture)
{
  if (capture->ranks->len == 0)
    return say_devices (survey, capture);

  g_autofree char *present = spell_ids (survey, capture->ranks);

  if (capture->absent_ranks == NULL || capture->absent_ranks->len == 0)
    return g_steal_pointer (&present);

  g_autofree char *absent = spell_ids (survey, capture->absent_ranks);

  return msp_phrase (
      survey, "absent-ranks",
      MSP_FIELDS ({ "present", msp_text (present) }, { "absent", msp_text (absent) },
                  { "world_size", msp_int (capture->ranks->len + capture->absent_ranks->len) }));
}

char *
msp_phrase_steps (const MspSurvey *survey, const GArray *steps)
{
  return steps->len > 0 ? spell_ids (survey, steps) : msp_phrase (survey, "no-steps", NULL, 0);
}

static gboolean
lies_in (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder)
         && (path[strlen (folder)] == '/' || path[strlen (folder)] == '\0');
}

char *
msp_phrase_source (const MspCaptureSurvey *capture)
{
  const char *first = ((const MspProfile *)capture->profiles->pdata[0])->source;
  g_autofree char *common = g_strdup (first);

  for (guint i = 1; i < capture->profiles->len; i++)
    while (!lies_in (((const MspProfile *)capture->profiles->pdata[i])->source, common))
      {
        char *slash = strrchr (common, '/');

        if (slash == NULL || slash == common)
          return g_strconcat (first, ", …", NULL);
        *slash = '\0';
      }
  return g_steal_pointer (&common);
}

static char *
fact_of (const MspSurvey *survey, const MspProfile *profile, const char *name)
{
  const MspBlock *block = msp_survey_block (survey, profile);

  if (g_str_equal (name, "format"))
    return g_strdup_printf ("%s (%s)", profile->format, profile->platform);
  if (!g_str_equal (name, "steps"))
    return g_strdup (msp_block_metadata (block, name));

  g_autoptr (GArray) steps = msp_survey_steps (block);

  return msp_phrase_steps (survey, steps);
}

static char *
list_variants (const MspSurvey *survey, const GPtrArray *values, GHashTable *holders)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (values->len, MAX_VARIANTS); i++)
    {
      g_autofree char *who =
          msp_phrase_profiles (survey, g_hash_table_lookup (holders, values->pdata[i]));

      g_string_append_printf (text, "%s%s (%s)", i > 0 ? "; " : "", (char *)values->pdata[i], who);
    }
  if (values->len > MAX_VARIANTS)
    g_string_append (text, "; …");
  return g_string_free (text, FALSE);
}

char *
msp_phrase_fact (const MspSurvey *survey, const MspCaptureSurvey *capture, const char *name)
{
  g_autoptr (GHashTable) holders =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr (GPtrArray) values = g_ptr_array_new (); /* the keys, in order of first appearance */
  guint n_known = 0;

  for (guint i = 0; i < capture->profiles->len; i++)
    {
      g_autofree char *value = fact_of (survey, capture->profiles->pdata[i], name);
      GPtrArray *profiles = value != NULL ? g_hash_table_lookup (holders, value) : NULL;

      if (value == NULL)
        continue;
      if (profiles == NULL)
        {
          profiles = g_ptr_array_new ();
          g_ptr_array_add (values, value);
          g_hash_table_insert (holders, g_steal_pointer (&value), profiles);
        }
      g_ptr_array_add (profiles, capture->profiles->pdata[i]);
      n_known++;
    }
  if (values->len == 1 && n_known == capture->profiles->len)
    return g_strdup (values->pdata[0]);
  return n_known > 0 ? list_variants (survey, values, holders) : NULL;
}

char *
msp_phrase_damage (const MspSurvey *survey)
{
  g_autoptr (GPtrArray) damaged = g_ptr_array_new ();
  g_autoptr (GPtrArray) codes = g_ptr_array_new ();

  for (guint i = 0; i < survey->target->profiles->len; i++)
    if (((const MspProfile *)survey->target->profiles->pdata[i])->damage_count > 0)
      g_ptr_array_add (damaged, survey->target->profiles->pdata[i]);
  for (guint i = 0; i < survey->report->remarks->len; i++)
    {
      const MspRemark *remark = survey->report->remarks->pdata[i];

      if (remark->kind == MSP_REMARK_DAMAGE
          && !g_ptr_array_find_with_equal_func (codes, remark->code, g_str_equal, NULL))
        g_ptr_array_add (codes, (gpointer)remark->code);
    }
  if (codes->len == 0)
    return msp_phrase (survey, "no-damage", NULL, 0);
  g_ptr_array_add (codes, NULL);

  g_autofree char *list = g_strjoinv (", ", (char **)codes->pdata);
  g_autofree char *who = msp_phrase_profiles (survey, damaged);

  return msp_phrase (survey, damaged->len > 0 ? "damage" : "damage-elsewhere",
                     MSP_FIELDS ({ "who", msp_text (who) }, { "codes", msp_text (list) }));
}
