#include "core/mpi/member.h"

#include "core/base/error-text.h"
#include "core/host/relay.h"
#include "core/mpi/parts.h"

MspMember *
msp_member_new (guint process, MspInvocation *invocation)
{
  MspMember *self = g_new (MspMember, 1);

  *self = (MspMember){ process,
                       invocation->options,
                       invocation,
                       .load = invocation->load,
                       .profiles = g_ptr_array_new (),
                       .texts = g_string_chunk_new (1024) };
  return self;
}

void
msp_member_free (MspMember *self)
{
  if (self->process != 0)
    g_clear_pointer (&self->model, msp_model_free);
  g_clear_pointer (&self->made.selection, msp_selection_free);
  g_clear_pointer (&self->made.registry, msp_registry_free);
  g_clear_pointer (&self->made.config, json_node_unref);
  g_clear_pointer (&self->made.catalogue, msp_catalogue_free);
  g_clear_pointer (&self->made.ranks, msp_id_set_free);
  g_clear_pointer (&self->made.steps, msp_id_set_free);
  g_strfreev (self->made.file_patterns);
  g_clear_pointer (&self->units, msp_units_free);
  g_clear_pointer (&self->of_listing, msp_diagnostics_free);
  g_clear_pointer (&self->records, msp_records_free);
  g_string_chunk_free (self->texts);
  g_ptr_array_unref (self->profiles);
  g_free (self);
}

static GVariant *
greet (MspMember *self, GVariant *request, GError **error)
{
  g_autofree char *own = msp_mpi_build ();
  const char *wanted = g_variant_get_string (request, NULL);

  if (g_str_equal (own, wanted))
    return g_variant_new ("(@sb)", msp_wire_text (g_get_host_name ()),
                          self->options->baseline != NULL);
  msp_error_say (error, MSP_ERROR_PLUGIN, "fatal.mpi-build",
                 MSP_FIELDS ({ "own", msp_text (own) }, { "wanted", msp_text (wanted) }));
  msp_error_add_code (error, "mpi.mismatch");
  return NULL;
}

static GVariant *
list (MspMember *self, GVariant *request, G_GNUC_UNUSED GError **error)
{
  const char *const baseline[] = { self->options->baseline, NULL };

  g_clear_pointer (&self->units, msp_units_free);
  g_clear_pointer (&self->of_listing, msp_diagnostics_free);
  self->is_baseline = g_variant_get_boolean (request);
  self->of_listing = msp_diagnostics_new ();
  self->units =
      msp_units_list (self->is_baseline ? baseline : (const char *const *)self->options->inputs,
                      self->process == 0, self->of_listing);
  return msp_units_describe (self->units);
}

static GVariant *
describe_finds (MspMember *self, const GArray *sightings)
{
  GVariantBuilder finds;

  g_variant_builder_init (&finds, G_VARIANT_TYPE ("a" MSP_MPI_FIND));
  for (guint i = 0; i < sightings->len; i++)
    {
      MspSighting sighting = g_array_index (sightings, MspSighting, i);
      MspProfile *profile = g_steal_pointer (&sighting.profile);

      g_variant_builder_add (&finds, "(@ruut@ay)", msp_mpi_profile (profile), self->profiles->len,
                             msp_units_find (self->units, profile->source),
                             msp_model_block_size_bytes (profile),
                             msp_mpi_bytes (&sighting, sizeof sighting));
      g_ptr_array_add (self->profiles, profile);
    }
  return g_variant_builder_end (&finds);
}

static GVariant *
describe_yields (const MspMember *self, const MspHarvest *harvest)
{
  const char *const *inputs = msp_units_inputs (self->units);
  GVariantBuilder yields;

  g_variant_builder_init (&yields, G_VARIANT_TYPE ("a(ayu)"));
  for (guint i = 0; inputs[i] != NULL; i++)
    if (msp_units_has_share (self->units, i))
      g_variant_builder_add (&yields, "(^ayu)", inputs[i], harvest->yields[i]);
  return g_variant_builder_end (&yields);
}

static GVariant *
read_share (MspMember *self, GVariant *request, GError **error)
{
  MspLoadOptions options = self->load;
  g_autoptr (GVariant) verdicts = NULL;
  gboolean settles_ranks = FALSE;

  g_variant_get (request, "(tbb@ay)", &options.tables, &options.is_skimming, &settles_ranks,
                 &verdicts);
  if (self->is_baseline)
    options = msp_load_options_for_baseline (&options);

  MspShare share = msp_units_allot (self->units, g_variant_get_data (verdicts));
  const char *const *inputs = msp_units_inputs (self->units);
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_auto (MspHarvest) harvest = msp_harvest_new (inputs);

  if (!settles_ranks)
    share.unchosen = NULL;
  msp_diagnostics_take (diagnostics, self->of_listing);
  if (!msp_intake_share (&harvest, inputs, &options, &share, self->model, diagnostics, error))
    return NULL;
  return g_variant_new ("(@*@*@*@*)", describe_finds (self, harvest.sightings),
                        msp_mpi_diagnostics (diagnostics), msp_census_describe (harvest.census),
                        describe_yields (self, &harvest));
}

/* Map may ask which other profiles there are, so every member's model lists them all. */
static GVariant *
settle (MspMember *self, GVariant *roster, GError **error)
{
  GVariantBuilder outlines;

  for (guint i = 0; i < self->profiles->len; i++)
    ((MspProfile *)self->profiles->pdata[i])->role = MSP_ROLE_LEFT_OUT;
  for (gsize i = 0; i < g_variant_n_children (roster); i++)
    {
      g_autoptr (GVariant) value = NULL;
      guint32 process = 0;
      guint32 number = 0;

      g_variant_get_child (roster, i, "(@ruu)", &value, &process, &number);

      MspProfile settled = msp_mpi_read_profile (value);
      MspProfile *profile = process == self->process
                                ? self->profiles->pdata[number]
                                : msp_model_add_absent (self->model, &settled, 0, NULL);

      profile->role = settled.role;
      profile->capture = settled.capture;
      profile->rank = settled.rank;
      if (!g_str_equal (profile->source, settled.source))
        profile->source = g_string_chunk_insert (self->texts, settled.source);
    }
  g_ptr_array_set_size (self->profiles, 0);
  if (!msp_model_freeze (self->model, error))
    return NULL;

  g_variant_builder_init (&outlines, G_VARIANT_TYPE (MSP_MPI_PARTS));
  for (guint i = 0; i < msp_model_profile_count (self->model); i++)
    if (msp_model_absent_tables (self->model, i) == 0)
      msp_parts_add_outline (&outlines, self->model, i);
  return g_variant_builder_end (&outlines);
}

static GVariant *
map (MspMember *self, GVariant *request, GError **error)
{
  self->records = msp_records_new (self->load.memory_budget_bytes / 4);

  const MspRelay relay = { .record = msp_records_add, .user_data = self->records };
  MspRunOptions options = self->run;

  options.jobs = self->load.jobs;
  options.relay = &relay;
  g_ptr_array_unref (msp_selection_run (self->selection, self->model, &options));
  return msp_records_take (self->records, NULL, 0, g_variant_get_uint64 (request), error);
}

static GVariant *
give_calls (MspMember *self, GVariant *request, GError **error)
{
  const char *analyzer = NULL;
  guint32 first_profile = 0;
  guint64 wanted_bytes = 0;

  g_variant_get (request, "(&sut)", &analyzer, &first_profile, &wanted_bytes);
  return msp_records_take (self->records, analyzer, first_profile, wanted_bytes, error);
}

static GVariant *
give_tables (MspMember *self, GVariant *request, G_GNUC_UNUSED GError **error)
{
  guint32 index = 0;
  MspTableSet tables = 0;
  gboolean wants_texts = FALSE;
  GVariantBuilder parts;
  GVariantIter iter;

  g_variant_builder_init (&parts, G_VARIANT_TYPE (MSP_MPI_PARTS));
  for (g_variant_iter_init (&iter, request);
       g_variant_iter_next (&iter, "(utb)", &index, &tables, &wants_texts);)
    {
      msp_parts_add_tables (&parts, self->model, index, tables);
      if (wants_texts)
        msp_parts_add_texts (&parts, self->model, index);
    }
  return g_variant_builder_end (&parts);
}

GVariant *
msp_member_answer (MspMember *self, MspRequest kind, GVariant *request, GError **error)
{
  static GVariant *(*const answers[]) (MspMember *, GVariant *, GError **) = {
    [MSP_REQUEST_GREET] = greet,      [MSP_REQUEST_PLAN] = msp_member_plan,
    [MSP_REQUEST_LIST] = list,        [MSP_REQUEST_READ] = read_share,
    [MSP_REQUEST_SETTLE] = settle,    [MSP_REQUEST_MAP] = map,
    [MSP_REQUEST_CALLS] = give_calls, [MSP_REQUEST_TABLES] = give_tables,
  };

  g_assert (kind >= MSP_REQUEST_GREET && kind < G_N_ELEMENTS (answers));
  return answers[kind](self, request, error);
}
