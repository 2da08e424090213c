#include "core/mpi/team.h"

#include "core/base/error-text.h"
#include "core/host/selection.h"

MspTeam *
msp_team_new (MspExchange *exchange, guint n_processes, MspMember *own)
{
  MspTeam *self = g_new (MspTeam, 1);

  *self = (MspTeam){ exchange, n_processes, own, g_ptr_array_new_with_free_func (g_free) };
  return self;
}

void
msp_team_free (MspTeam *self)
{
  g_ptr_array_unref (self->hosts);
  g_free (self);
}

static GVariant *
answer_here (MspTeam *self, MspRequest kind, GVariant *request, GError **error)
{
  GVariant *answer = kind == MSP_REQUEST_SETTLE
                         ? g_variant_new_array (G_VARIANT_TYPE ("(utay)"), NULL, 0)
                         : msp_member_answer (self->own, kind, request, error);

  return answer != NULL ? g_variant_ref_sink (answer) : NULL;
}

/* A member says goodbye only after process 0 has, so there is always an answer. */
GVariant *
msp_team_await (MspTeam *self, guint process, GError **error)
{
  g_autoptr (GBytes) message = msp_exchange_receive (self->exchange, process);
  MspRequest kind;
  g_autoptr (GVariant) answer = msp_mpi_unpack (message, &kind);
  const char *cause = NULL;
  const char *host = NULL;
  gint32 code = 0;

  if (kind != MSP_REQUEST_FAILED)
    return g_steal_pointer (&answer);
  g_variant_get (answer, "(i^&ay^&ay)", &code, &host, &cause);
  msp_error_say (error, (MspError)code, "fatal.mpi-member",
                 MSP_FIELDS ({ "process", msp_int (process) }, { "host", msp_text (host) },
                             { "cause", msp_text (cause) }));
  return NULL;
}

void
msp_team_post (MspTeam *self, guint process, MspRequest kind, GVariant *request)
{
  g_autoptr (GBytes) message = msp_mpi_pack (kind, request);

  msp_exchange_send (self->exchange, process, message);
}

GVariant *
msp_team_ask (MspTeam *self, guint process, MspRequest kind, GVariant *request, GError **error)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (request);

  if (process == 0)
    return answer_here (self, kind, owned, error);

  msp_team_post (self, process, kind, owned);
  return msp_team_await (self, process, error);
}

static GPtrArray *
collect_answers (MspTeam *self, MspRequest kind, GVariant *own_request, GError **error)
{
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify)g_variant_unref);

  for (guint i = 0; i < self->n_processes; i++)
    {
      GVariant *answer =
          i == 0 ? answer_here (self, kind, own_request, error) : msp_team_await (self, i, error);

      if (answer == NULL)
        return NULL;
      g_ptr_array_add (answers, answer);
    }
  return g_steal_pointer (&answers);
}

GPtrArray *
msp_team_ask_all (MspTeam *self, MspRequest kind, GVariant *request, GError **error)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (request);
  g_autoptr (GBytes) message = msp_mpi_pack (kind, owned);

  for (guint i = 1; i < self->n_processes; i++)
    msp_exchange_send (self->exchange, i, message);
  return collect_answers (self, kind, owned, error);
}

GPtrArray *
msp_team_ask_each (MspTeam *self, MspRequest kind, const GPtrArray *requests, GError **error)
{
  for (guint i = 1; i < self->n_processes; i++)
    msp_team_post (self, i, kind, requests->pdata[i]);
  return collect_answers (self, kind, requests->pdata[0], error);
}

static gboolean
greet (MspTeam *self, GError **error)
{
  g_autoptr (GPtrArray) greetings = msp_team_ask_all (
      self, MSP_REQUEST_GREET, g_variant_new_take_string (msp_mpi_build ()), error);

  for (guint i = 0; greetings != NULL && i < greetings->len; i++)
    {
      char *host = NULL;
      gboolean has_baseline = FALSE;

      g_variant_get (greetings->pdata[i], MSP_MPI_GREETING, &host, &has_baseline);
      g_ptr_array_add (self->hosts, host);
      self->has_baseline |= has_baseline;
    }
  return greetings != NULL;
}

static GVariant *
count_neighbours (const MspTeam *self)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  GVariantBuilder list;

  for (guint i = 0; i < self->n_processes; i++)
    g_hash_table_insert (
        counts, self->hosts->pdata[i],
        GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, self->hosts->pdata[i]))
                          + 1));
  g_variant_builder_init (&list, G_VARIANT_TYPE ("au"));
  for (guint i = 0; i < self->n_processes; i++)
    g_variant_builder_add (&list, "u",
                           GPOINTER_TO_UINT (g_hash_table_lookup (counts, self->hosts->pdata[i])));
  return g_variant_builder_end (&list);
}

/* An analyzer that only reduces need be nowhere else. */
static GVariant *
list_mapping_analyzers (const MspSelection *selection)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(ss)"));
  for (guint i = 0; i < selection->items->len; i++)
    {
      const MspAnalyzerInfo *analyzer = ((const MspSelected *)selection->items->pdata[i])->analyzer;

      if (analyzer->has_map && analyzer->load_failure.id == NULL)
        g_variant_builder_add (&list, "(@s@s)", msp_wire_text (analyzer->name),
                               msp_wire_text (analyzer->version));
    }
  return g_variant_builder_end (&list);
}

static void
add_text (gpointer id, gpointer text, gpointer texts)
{
  g_variant_builder_add (texts, "{@s@s}", msp_wire_text (id), msp_wire_text (text));
}

static GVariant *
describe_plan (const MspTeam *self, const MspPlan *plan)
{
  const MspInvocation *invocation = plan->invocation;
  g_autofree char *output_dir = g_canonicalize_filename (plan->output_dir, NULL);
  g_autofree char *config = json_to_string (msp_config_root (invocation->config), FALSE);
  GVariantBuilder texts;

  g_variant_builder_init (&texts, G_VARIANT_TYPE ("a{ss}"));
  msp_catalogue_foreach (invocation->catalogue, add_text, &texts);
  return g_variant_new ("(^aymsms@*@*@ssa{ss}@*)", output_dir, invocation->options->ranks,
                        invocation->options->steps, msp_wire_texts (self->own->load.file_patterns),
                        list_mapping_analyzers (plan->selection), msp_wire_text (config),
                        msp_catalogue_language (invocation->catalogue), &texts,
                        count_neighbours (self));
}

gboolean
msp_team_begin (MspTeam *self, const MspPlan *plan, GError **error)
{
  if (!greet (self, error))
    return FALSE;

  g_autoptr (GPtrArray) answers =
      msp_team_ask_all (self, MSP_REQUEST_PLAN, describe_plan (self, plan), error);

  return answers != NULL;
}
