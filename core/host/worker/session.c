#include "core/host/worker/session.h"

#include "core/host/memory-use.h"
#include "core/host/worker/containment.h"
#include "core/host/worker/link.h"
#include "core/host/worker/plugin-file.h"

#include <math.h>
#include <unistd.h>

static void
fetch_block (guint index, MspTableSet tables, G_GNUC_UNUSED gpointer unused)
{
  MspMessageKind kind;

  msp_link_send (MSP_MESSAGE_OPEN, g_variant_new ("(ut)", index, tables));
  g_variant_unref (msp_link_receive (&kind));
}

/* The session borrows from @setup. */
static void
set_up (MspSession *session, GVariant *setup, const int files[MSP_MODEL_MAX_FILES])
{
  g_autoptr (GVariant) description = NULL;
  g_autoptr (GError) error = NULL;

  g_variant_get (setup, "(vut@*&s@*)", &description, &session->n_profiles, &session->tables,
                 &session->config, &session->language, &session->texts);
  session->model = msp_model_attach (description, files, &error);
  if (session->model == NULL)
    msp_link_quit (MSP_MESSAGE_DECLINED, "%s", error->message);
  msp_model_set_fetch_func (session->model, fetch_block, NULL);
  session->sections =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, msp_services_free_value);
  session->host = (MspHost){ sizeof (MspHost), MSP_API_LEVEL };
  msp_services_install (&session->host);
  msp_reading_install (&session->host);
  msp_files_install (&session->host);
  msp_querying_install (&session->host);
  msp_emitting_install (&session->host);
}

/* So that whatever valgrind finds lost is the plugin's. */
static void
tear_down (MspSession *session)
{
  g_clear_pointer (&session->sql, msp_sql_free);
  g_clear_pointer (&session->catalogue, msp_catalogue_free);
  g_hash_table_unref (session->sections);
  g_variant_unref (session->config);
  g_variant_unref (session->texts);
  msp_model_free (session->model);
}

static MspAnalyzer
open_analyzer (const char *plugin_path, const char *name)
{
  g_autoptr (GArray) analyzers = msp_plugin_file_open (plugin_path);

  for (guint i = 0; i < analyzers->len; i++)
    if (g_strcmp0 (g_array_index (analyzers, MspAnalyzer, i).name, name) == 0)
      return g_array_index (analyzers, MspAnalyzer, i);
  msp_link_quit (MSP_MESSAGE_DECLINED, "the file has changed, and no longer holds '%s'", name);
}

static void
serve_call (MspSession *session, gboolean is_in_process)
{
  MspMessageKind kind;
  g_autoptr (GVariant) request = msp_link_receive (&kind);
  MspCall call = { { sizeof (MspRun), &session->host, session->analyzer.name }, session };

  g_assert (kind == MSP_MESSAGE_CALL);
  g_variant_get (request, MSP_WIRE_CALL, &call.profile_index, &call.memory_limit_bytes,
                 &call.time_limit_s);
  if (is_in_process) /* it may stand at a breakpoint */
    call.time_limit_s = INFINITY;
  msp_services_begin (&call);
  msp_reading_begin (&call);
  msp_files_begin (&call);
  msp_querying_begin (&call);
  msp_emitting_begin (&call);
  msp_containment_watch (&call);

  MspStatus status = call.profile_index == MSP_FROM_REDUCE
                         ? session->analyzer.reduce (&call.run)
                         : session->analyzer.map (
                             &call.run, msp_model_profile (session->model, call.profile_index));

  msp_containment_watch (NULL);
  msp_querying_end (&call);
  msp_files_end (&call);
  msp_reading_end (&call);
  msp_services_end (&call);
  msp_emitting_end (&call, status);
}

void
msp_session_announce_start (void)
{
  msp_link_send (MSP_MESSAGE_STARTED,
                 g_variant_new_uint64 (msp_memory_use (getpid ()).allocated_bytes));
}

void
msp_session_serve (const char *plugin_path, const char *analyzer_name,
                   const int files[MSP_MODEL_MAX_FILES], gboolean is_in_process)
{
  MspMessageKind kind;
  g_autoptr (GVariant) setup = msp_link_receive (&kind);
  MspSession session = { 0 };

  g_assert (kind == MSP_MESSAGE_SETUP);
  set_up (&session, setup, files);
  msp_session_announce_start ();
  session.analyzer = open_analyzer (plugin_path, analyzer_name);
  while (msp_link_await ())
    serve_call (&session, is_in_process);
  tear_down (&session);
}
