/* A member takes over what process 0 has planned, so that its files of settings and rules need not
 * be on every machine. The plugins must. */
#include "core/mpi/member.h"

#include "core/base/error-text.h"

#include <unistd.h>

/* The defaults are for a machine of one's own. */
static void
share_machine (MspMember *self, guint n_neighbours)
{
  guint fair_jobs = MAX ((guint)sysconf (_SC_NPROCESSORS_ONLN) / n_neighbours, 1);

  if (self->options->jobs == NULL)
    self->load.jobs = MIN (self->load.jobs, fair_jobs);
  if (self->options->memory_budget == NULL)
    self->load.memory_budget_bytes /= n_neighbours;
}

/* Process 0 cannot know that its output folder lies in an input of this one. Whether this one
 * could write there is of no account. */
static gboolean
check_output (const MspMember *self, const char *output_dir, GError **error)
{
  const char *const baseline[] = { self->options->baseline, NULL };
  const char *const *const sides[] = { (const char *const *)self->options->inputs, baseline };

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    {
      g_autoptr (GError) failure = NULL;
      g_autoptr (MspOutput) output = msp_output_new (output_dir, sides[i], &failure);

      if (output == NULL && g_error_matches (failure, MSP_ERROR, MSP_ERROR_USAGE))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
select_analyzers (MspMember *self, GVariant *wanted, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const char *name = NULL;
  const char *version = NULL;
  GVariantIter iter;

  self->made.registry = msp_invocation_discover (self->invocation, error);
  if (self->made.registry == NULL)
    return FALSE;
  for (g_variant_iter_init (&iter, wanted); g_variant_iter_next (&iter, "(&s&s)", &name, &version);)
    {
      const MspAnalyzerInfo *own = msp_registry_lookup (self->made.registry, name);

      if (own == NULL || own->load_failure.id != NULL || g_strcmp0 (own->version, version) != 0)
        {
          msp_error_say (
              error, MSP_ERROR_PLUGIN, "fatal.mpi-plugin",
              MSP_FIELDS ({ "name", msp_text (name) }, { "version", msp_text (version) }));
          msp_error_add_code (error, "mpi.mismatch");
          return FALSE;
        }
      g_ptr_array_add (names, (gpointer)name);
    }
  g_ptr_array_add (names, NULL);
  self->selection = self->made.selection = msp_selection_new (
      self->made.registry, (const char *const *)names->pdata, self->run.config, error);
  return self->selection != NULL;
}

static MspCatalogue *
read_catalogue (const char *language, GVariant *texts)
{
  MspCatalogue *catalogue = msp_catalogue_new (language);
  const char *id = NULL;
  const char *text = NULL;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, texts); g_variant_iter_next (&iter, "{&s&s}", &id, &text);)
    msp_catalogue_add (catalogue, id, text);
  return catalogue;
}

static gboolean
take_over (MspMember *self, GVariant *request, GError **error)
{
  const char *output_dir = NULL;
  const char *ranks = NULL;
  const char *steps = NULL;
  const char *config = NULL;
  const char *language = NULL;
  g_autoptr (GVariant) analyzers = NULL;
  g_autoptr (GVariant) texts = NULL;

  g_variant_get (request, "(^&aym&sm&s^as@*&s&s@*@*)", &output_dir, &ranks, &steps,
                 &self->made.file_patterns, &analyzers, &config, &language, &texts, NULL);
  msp_error_set_language (language);
  self->load.ranks = self->made.ranks = ranks != NULL ? msp_id_set_parse (ranks, NULL) : NULL;
  self->load.steps = self->made.steps = steps != NULL ? msp_id_set_parse (steps, NULL) : NULL;
  self->load.file_patterns = (const char *const *)self->made.file_patterns;
  self->run.catalogue = self->made.catalogue = read_catalogue (language, texts);
  self->run.is_verbose = self->options->is_verbose;
  self->made.config = json_from_string (config, error);
  if (self->made.config == NULL)
    return FALSE;
  self->run.config = json_node_get_object (self->made.config);
  return check_output (self, output_dir, error) && select_analyzers (self, analyzers, error);
}

GVariant *
msp_member_plan (MspMember *self, GVariant *request, GError **error)
{
  g_autoptr (GVariant) neighbours =
      g_variant_get_child_value (request, g_variant_n_children (request) - 1);
  guint32 n_neighbours = 1;

  g_variant_get_child (neighbours, self->process, "u", &n_neighbours);
  share_machine (self, n_neighbours);
  if (self->process != 0 && !take_over (self, request, error))
    return NULL;
  self->model = msp_model_new (self->load.memory_budget_bytes);
  return g_variant_new ("()");
}
