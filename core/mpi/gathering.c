#include "core/mpi/gathering.h"

#include "core/mpi/joining.h"
#include "core/mpi/parts.h"
#include "core/readers/roles.h"

/* An input by its name, which may mean another folder on each machine. */
typedef struct {
  char *name;
  guint n_given;
  guint n_usable;
  gboolean has_reader;
  guint32 yield;
} Input;

/* The inputs, or the baseline. */
typedef struct {
  MspGathering *gathering;
  MspLoadOptions options;
  GPtrArray *inputs;
  GHashTable *inputs_by_name;
  MspAllotment *allotment;
  GPtrArray *answers;
  GPtrArray *names; /* of the inputs that the harvest is of, and a NULL */
  MspHarvest harvest;
} Side;

static void
side_clear (Side *self)
{
  msp_harvest_clear (&self->harvest);
  g_clear_pointer (&self->names, g_ptr_array_unref);
  g_clear_pointer (&self->answers, g_ptr_array_unref);
  g_clear_pointer (&self->allotment, msp_allotment_free);
  g_hash_table_unref (self->inputs_by_name);
  g_ptr_array_unref (self->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

MspGathering *
msp_gathering_new (MspTeam *team)
{
  MspGathering *self = g_new (MspGathering, 1);

  *self = (MspGathering){ team, g_hash_table_new_full (NULL, NULL, NULL, g_free),
                          g_new0 (gboolean, team->n_processes) };
  return self;
}

void
msp_gathering_free (MspGathering *self)
{
  g_hash_table_unref (self->homes);
  g_free (self->has_profile);
  g_free (self);
}

static void
note_inputs (Side *self, GVariant *listing)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (listing, 0);
  const char *name = NULL;
  gboolean is_usable = FALSE;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, list);
       g_variant_iter_next (&iter, "(^&ayb)", &name, &is_usable);)
    {
      Input *input = g_hash_table_lookup (self->inputs_by_name, name);

      if (input == NULL)
        {
          input = g_new0 (Input, 1);
          input->name = g_strdup (name);
          g_ptr_array_add (self->inputs, input);
          g_hash_table_insert (self->inputs_by_name, input->name, input);
        }
      input->n_given++;
      input->n_usable += is_usable;
    }
}

/* An input that all were given and none can open is a slip, which fails as it does on one host. */
static gboolean
check_inputs (const Side *self, GError **error)
{
  const MspTeam *team = self->gathering->team;

  for (guint i = 0; i < self->inputs->len; i++)
    {
      const Input *input = self->inputs->pdata[i];
      const char *const alone[] = { input->name, NULL };

      if (input->n_usable > 0 || (input->n_given < team->n_processes && self->inputs->len > 1))
        continue;

      g_autoptr (MspDiagnostics) unheard = msp_diagnostics_new ();
      g_autoptr (MspModel) model = msp_load (alone, NULL, &self->options, unheard, error);

      if (model == NULL)
        return FALSE;
    }
  return TRUE;
}

static gboolean
allot (Side *self, gboolean is_baseline, GError **error)
{
  MspGathering *gathering = self->gathering;
  g_autoptr (GPtrArray) listings = msp_team_ask_all (gathering->team, MSP_REQUEST_LIST,
                                                     g_variant_new_boolean (is_baseline), error);

  if (listings == NULL)
    return FALSE;
  self->allotment = msp_allotment_new (listings, self->options.ranks);
  for (guint i = 0; i < listings->len; i++)
    {
      note_inputs (self, listings->pdata[i]);
      gathering->has_profile[i] |= msp_allotment_has_spared (self->allotment, i);
    }
  if (!is_baseline)
    gathering->sees_all = msp_allotment_sees_all (self->allotment, 0);
  return check_inputs (self, error);
}

static void
note_yields (Side *self, GVariant *answer)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (answer, 3);
  const char *name = NULL;
  guint32 yield = 0;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, list); g_variant_iter_next (&iter, "(^&ayu)", &name, &yield);)
    {
      Input *input = g_hash_table_lookup (self->inputs_by_name, name);

      input->has_reader = TRUE;
      input->yield |= yield;
    }
}

static const char *const *
names_of (const Side *self)
{
  return (const char *const *)self->names->pdata;
}

/* An input that was read whole under another name is left out. */
static void
sum_up (Side *self)
{
  msp_harvest_clear (&self->harvest);
  g_ptr_array_set_size (self->names, 0);
  for (guint i = 0; i < self->answers->len; i++)
    note_yields (self, self->answers->pdata[i]);
  for (guint i = 0; i < self->inputs->len; i++)
    {
      const Input *input = self->inputs->pdata[i];

      if (input->has_reader || input->n_usable == 0)
        g_ptr_array_add (self->names, input->name);
    }
  g_ptr_array_add (self->names, NULL);

  self->harvest = msp_harvest_new (names_of (self));
  for (guint i = 0; names_of (self)[i] != NULL; i++)
    self->harvest.yields[i] =
        ((const Input *)g_hash_table_lookup (self->inputs_by_name, names_of (self)[i]))->yield;
  for (guint i = 0; i < self->answers->len; i++)
    {
      g_autoptr (GVariant) census = g_variant_get_child_value (self->answers->pdata[i], 2);

      msp_census_merge (self->harvest.census, census);
    }
}

static gboolean
read_shares (Side *self, MspTableSet tables, GError **error)
{
  MspTeam *team = self->gathering->team;
  g_autoptr (GPtrArray) requests = g_ptr_array_new_with_free_func ((GDestroyNotify)g_variant_unref);

  for (guint i = 0; i < team->n_processes; i++)
    g_ptr_array_add (
        requests, g_variant_ref_sink (g_variant_new ("(tbb@ay)", tables, self->options.is_skimming,
                                                     msp_allotment_settles_ranks (self->allotment),
                                                     msp_allotment_verdicts (self->allotment, i))));
  g_clear_pointer (&self->answers, g_ptr_array_unref);
  self->answers = msp_team_ask_each (team, MSP_REQUEST_READ, requests, error);
  if (self->answers == NULL)
    return FALSE;
  /* Texts are borrowed from them, which only a serialised value allows. */
  g_variant_get_data (self->answers->pdata[0]);
  sum_up (self);
  return TRUE;
}

static gboolean
load_side (MspGathering *gathering, MspRole role, MspDiagnostics *diagnostics, GError **error)
{
  const MspLoadOptions *options = &gathering->team->own->load;
  gboolean is_baseline = role == MSP_ROLE_BASELINE;
  g_autoptr (MspDiagnostics) of_reading = msp_diagnostics_new ();
  g_auto (Side) self = {
    gathering,
    is_baseline ? msp_load_options_for_baseline (options) : *options,
    g_ptr_array_new_with_free_func (g_free),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .names = g_ptr_array_new (),
  };

  if (!allot (&self, is_baseline, error) || !read_shares (&self, options->tables, error)
      || (msp_harvest_needs_all_tables (&self.harvest, names_of (&self))
          && !read_shares (&self, MSP_ALL_TABLES, error)))
    return FALSE;

  MspSide side = { names_of (&self), &self.options, role,
                   .offers_previous = !gathering->team->has_baseline };
  GArray *sightings = self.harvest.sightings;

  if (!msp_join_finds (gathering, self.allotment, self.answers, sightings, of_reading, error)
      || !msp_harvest_check (&self.harvest, side.inputs, of_reading, error)
      || !msp_give_roles (sightings, &side, diagnostics, error))
    {
      msp_diagnostics_take (diagnostics, of_reading);
      return FALSE;
    }
  msp_keep_relevant_diagnostics (sightings, &side, of_reading, diagnostics);
  return TRUE;
}

static GVariant *
make_roster (const MspGathering *self, const MspModel *model)
{
  GVariantBuilder roster;

  g_variant_builder_init (&roster, G_VARIANT_TYPE (MSP_MPI_ROSTER));
  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspProfile *profile = msp_model_profile (model, i);
      const MspHome *home = g_hash_table_lookup (self->homes, profile);

      g_variant_builder_add (&roster, "(@ruu)", msp_mpi_profile (profile), home->process,
                             home->number);
    }
  return g_variant_builder_end (&roster);
}

static gboolean
settle (MspGathering *self, MspModel *model, GError **error)
{
  if (!msp_model_freeze (model, error))
    return FALSE;

  g_autoptr (GPtrArray) outlines =
      msp_team_ask_all (self->team, MSP_REQUEST_SETTLE, make_roster (self, model), error);

  for (guint i = 0; outlines != NULL && i < outlines->len; i++)
    if (!msp_parts_fill (outlines->pdata[i], model, error))
      return FALSE;
  return outlines != NULL;
}

MspModel *
msp_gathering_load (MspGathering *self, MspDiagnostics *diagnostics, GError **error)
{
  const MspTeam *team = self->team;
  g_autoptr (MspModel) model = team->own->model;

  if (!load_side (self, MSP_ROLE_TARGET, diagnostics, error)
      || (team->has_baseline && !load_side (self, MSP_ROLE_BASELINE, diagnostics, error))
      || !settle (self, model, error))
    return NULL;
  for (guint i = 0; i < team->n_processes; i++)
    if (!self->has_profile[i])
      msp_diagnostics_add (
          diagnostics, MSP_DIAGNOSTIC_WARNING, "mpi.no-profile", NULL,
          MSP_FIELDS ({ "process", msp_int (i) }, { "host", msp_text (team->hosts->pdata[i]) }));
  return g_steal_pointer (&model);
}

guint
msp_gathering_find_process (const MspGathering *self, const MspProfile *profile)
{
  return ((const MspHome *)g_hash_table_lookup (self->homes, profile))->process;
}
