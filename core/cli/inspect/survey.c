#include "core/cli/inspect/survey.h"

#include "core/readers/captures.h"
#include "core/report/fold.h"

const char *const msp_survey_facts[] = {
  "level", "framework", "framework_version", "cann_version", "device.name", NULL,
};

static int
compare_ids (gconstpointer left, gconstpointer right)
{
  gint32 a = *(const gint32 *)left;
  gint32 b = *(const gint32 *)right;

  return (a > b) - (a < b);
}

GArray *
msp_survey_ranks (const GPtrArray *profiles)
{
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < profiles->len; i++)
    g_array_append_val (ranks, ((const MspProfile *)profiles->pdata[i])->rank);
  msp_ids_normalize (ranks);
  return ranks;
}

GArray *
msp_survey_steps (const MspBlock *block)
{
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (gint32));

  g_array_append_vals (steps, msp_block_values (block, MSP_TABLE_STEPS, "step"),
                       (guint)msp_block_row_count (block, MSP_TABLE_STEPS));
  msp_ids_normalize (steps);
  return steps;
}

static void
add_times (MspCaptureSurvey *capture, const MspBlock *block)
{
  const gint64 *starts_ns = msp_block_values (block, MSP_TABLE_STEPS, "start_ns");
  const gint64 *durations_ns = msp_block_values (block, MSP_TABLE_STEPS, "dur_ns");

  for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_STEPS); row++)
    if (starts_ns[row] != MSP_NULL_I64)
      {
        if (capture->start_ns == MSP_NULL_I64 || starts_ns[row] < capture->start_ns)
          capture->start_ns = starts_ns[row];
        capture->end_ns = MAX (capture->end_ns, starts_ns[row] + MAX (durations_ns[row], 0));
      }
}

static gint64
least_world_size (const MspProfile *profile, const MspBlock *block)
{
  const char *recorded = msp_block_metadata (block, "distributed.world_size");
  const gint32 *members = msp_block_values (block, MSP_TABLE_GROUP_MEMBERS, "global_rank");
  gint64 size = recorded != NULL ? g_ascii_strtoll (recorded, NULL, 10) : 0;

  for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_GROUP_MEMBERS); row++)
    size = MAX (size, (gint64)members[row] + 1);
  return MAX (size, (gint64)profile->rank + 1);
}

static GArray *
find_absent_ranks (const MspSurvey *self, const MspCaptureSurvey *capture)
{
  gint64 world_size = 0;

  for (guint i = 0; i < capture->profiles->len; i++)
    {
      const MspProfile *profile = capture->profiles->pdata[i];

      if (profile->rank == MSP_NULL_I32)
        return NULL;
      world_size = MAX (world_size, least_world_size (profile, msp_survey_block (self, profile)));
    }
  if (world_size > MSP_LARGEST_WORLD_SIZE)
    return NULL;

  GArray *absent = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (gint32 rank = 0; rank < world_size; rank++)
    if (!g_array_binary_search (capture->ranks, &rank, compare_ids, NULL))
      g_array_append_val (absent, rank);
  return absent;
}

static void
capture_free (gpointer data)
{
  MspCaptureSurvey *capture = data;

  g_ptr_array_unref (capture->profiles);
  g_array_unref (capture->ranks);
  g_clear_pointer (&capture->absent_ranks, g_array_unref);
  g_array_unref (capture->steps);
  g_free (capture);
}

static MspCaptureSurvey *
get_capture (MspSurvey *self, gint32 number)
{
  while (self->captures->len <= (guint)number)
    {
      MspCaptureSurvey *capture = g_new (MspCaptureSurvey, 1);

      *capture =
          (MspCaptureSurvey){ (gint32)self->captures->len, g_ptr_array_new (), MSP_NULL_I64,
                              MSP_NULL_I64, .steps = g_array_new (FALSE, FALSE, sizeof (gint32)) };
      g_ptr_array_add (self->captures, capture);
    }
  return self->captures->pdata[number];
}

static void
survey_captures (MspSurvey *self, gboolean has_all_ranks)
{
  for (guint i = 0; i < msp_model_total_count (self->model); i++)
    {
      const MspProfile *profile = msp_model_profile (self->model, i);
      MspCaptureSurvey *capture = get_capture (self, profile->capture);
      g_autoptr (GArray) steps = msp_survey_steps (msp_survey_block (self, profile));

      g_ptr_array_add (capture->profiles, (gpointer)profile);
      g_array_append_vals (capture->steps, steps->data, steps->len);
      add_times (capture, msp_survey_block (self, profile));
    }
  for (guint i = 0; i < self->captures->len; i++)
    {
      MspCaptureSurvey *capture = self->captures->pdata[i];

      msp_ids_normalize (capture->steps);
      capture->ranks = msp_survey_ranks (capture->profiles);
      capture->absent_ranks = has_all_ranks ? find_absent_ranks (self, capture) : NULL;
    }
  self->target = get_capture (self, msp_model_profile (self->model, 0)->capture);
  /* --ranks or --steps can leave nothing of a capture. */
  for (guint i = self->captures->len; i-- > 0;)
    if (((const MspCaptureSurvey *)self->captures->pdata[i])->profiles->len == 0)
      g_ptr_array_remove_index (self->captures, i);
}

static MspShortage *
shortage_new (const char *name)
{
  MspShortage *shortage = g_new (MspShortage, 1);

  *shortage = (MspShortage){ name, g_ptr_array_new () };
  return shortage;
}

static void
shortage_free (gpointer data)
{
  MspShortage *shortage = data;

  g_ptr_array_unref (shortage->lacking);
  g_free (shortage->advice);
  g_free (shortage);
}

static gboolean
has_rows (const MspSurvey *self, const MspProfile *profile, MspTableId table)
{
  return msp_block_row_count (msp_survey_block (self, profile), table) > 0;
}

static void
survey_need (MspSurvey *self, const MspNeed *need)
{
  MspShortage *shortage = shortage_new (need->name);
  gboolean is_relevant = !need->is_about_collectives;

  for (guint i = 0; i < self->target->profiles->len; i++)
    {
      const MspProfile *profile = self->target->profiles->pdata[i];
      const MspBlock *block = msp_survey_block (self, profile);
      gboolean is_met = msp_need_is_met (need, block);

      is_relevant |= is_met || has_rows (self, profile, MSP_TABLE_COLLECTIVES);
      if (!is_met && shortage->lacking->len == 0)
        shortage->advice = msp_need_advise (need, profile, block, self->report->catalogue);
      if (!is_met)
        g_ptr_array_add (shortage->lacking, (gpointer)profile);
    }
  if (is_relevant)
    g_ptr_array_add (self->needs, shortage);
  else
    shortage_free (shortage);
}

/* What @info and the analyzers that it needs cannot do without. */
static MspTableSet
gather_needs (const MspSurvey *self, const MspRegistry *registry, const MspAnalyzerInfo *info,
              GHashTable *visited, char **obstacle)
{
  const MspCatalogue *catalogue = self->report->catalogue;
  MspTableSet tables = info->needed_tables;

  if (*obstacle == NULL)
    *obstacle = msp_reason_to_text (&info->load_failure, catalogue);
  for (char **name = info->needed_analyzers; *name != NULL; name++)
    {
      const MspAnalyzerInfo *needed = msp_registry_lookup (registry, *name);

      if (needed == NULL && *obstacle == NULL)
        *obstacle = msp_catalogue_format (catalogue, "host.dependency-missing",
                                          MSP_FIELDS ({ "dependency", msp_text (*name) }));
      if (needed != NULL && g_hash_table_add (visited, (gpointer)needed))
        tables |= gather_needs (self, registry, needed, visited, obstacle);
    }
  return tables;
}

static void
add_table_shortage (const MspSurvey *self, MspAnalyzerSurvey *analyzer, MspTableId table,
                    GHashTable *passed_over)
{
  MspShortage *shortage = shortage_new (msp_table_schema (table)->name);

  for (guint i = 0; i < self->target->profiles->len; i++)
    {
      MspProfile *profile = self->target->profiles->pdata[i];

      if (has_rows (self, profile, table))
        continue;
      if (shortage->lacking->len == 0)
        shortage->advice = msp_table_advise (table, profile, msp_survey_block (self, profile),
                                             self->report->catalogue);
      g_ptr_array_add (shortage->lacking, profile);
      g_hash_table_add (passed_over, profile);
    }
  if (shortage->lacking->len > 0)
    g_ptr_array_add (analyzer->shortages, shortage);
  else
    shortage_free (shortage);
}

/* The targets come first. */
static gboolean
has_baseline (const MspModel *model)
{
  return msp_model_profile (model, msp_model_profile_count (model) - 1)->role != MSP_ROLE_TARGET;
}

static MspAnalyzerSurvey *
survey_analyzer (const MspSurvey *self, const MspRegistry *registry, const MspAnalyzerInfo *info)
{
  g_autoptr (GHashTable) visited = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) passed_over = g_hash_table_new (NULL, NULL);
  MspAnalyzerSurvey *analyzer = g_new0 (MspAnalyzerSurvey, 1);
  MspTableSet tables = gather_needs (self, registry, info, visited, &analyzer->obstacle);

  analyzer->info = info;
  analyzer->shortages = g_ptr_array_new_with_free_func (shortage_free);
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    if (tables & MSP_TABLE_BIT (table))
      add_table_shortage (self, analyzer, table, passed_over);

  if (analyzer->obstacle != NULL || g_hash_table_size (passed_over) == self->target->profiles->len)
    analyzer->prospect = MSP_PROSPECT_IMPOSSIBLE;
  else if ((info->flags & MSP_ANALYZER_USES_BASELINE) && !has_baseline (self->model))
    analyzer->prospect = MSP_PROSPECT_NEEDS_BASELINE;
  else if (analyzer->shortages->len > 0)
    analyzer->prospect = MSP_PROSPECT_PARTLY;
  return analyzer;
}

static void
analyzer_free (gpointer data)
{
  MspAnalyzerSurvey *analyzer = data;

  g_ptr_array_unref (analyzer->shortages);
  g_free (analyzer->obstacle);
  g_free (analyzer);
}

MspSurvey *
msp_survey_new (const MspModel *model, const MspReport *report, const MspRegistry *registry,
                gboolean has_all_ranks)
{
  const GPtrArray *installed = msp_registry_analyzers (registry);
  MspSurvey *self = g_new (MspSurvey, 1);

  *self = (MspSurvey){ model, report, g_ptr_array_new_with_free_func (capture_free),
                       .needs = g_ptr_array_new_with_free_func (shortage_free),
                       .analyzers = g_ptr_array_new_with_free_func (analyzer_free) };
  survey_captures (self, has_all_ranks);
  for (guint i = 0; i < msp_n_needs; i++)
    survey_need (self, &msp_needs[i]);
  for (guint i = 0; i < installed->len; i++)
    g_ptr_array_add (self->analyzers, survey_analyzer (self, registry, installed->pdata[i]));
  return self;
}

void
msp_survey_free (MspSurvey *self)
{
  g_ptr_array_unref (self->captures);
  g_ptr_array_unref (self->needs);
  g_ptr_array_unref (self->analyzers);
  g_free (self);
}
