/* msprof-worker: the only process that opens plugins. */
#include "core/host/memory-use.h"
#include "core/host/worker/containment.h"
#include "core/host/worker/link.h"
#include "core/host/worker/plugin-file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Call it before anything takes the number of a file that the host did not pass. */
static void
find_model_files (int files[MSP_MODEL_MAX_FILES])
{
  for (int i = 0; i < MSP_MODEL_MAX_FILES; i++)
    files[i] =
        fcntl (MSP_WORKER_FIRST_MODEL_FD + i, F_GETFD) >= 0 ? MSP_WORKER_FIRST_MODEL_FD + i : -1;
}

static void
fetch_block (guint index, G_GNUC_UNUSED gpointer unused)
{
  MspMessageKind kind;

  msp_link_send (MSP_MESSAGE_OPEN, g_variant_new_uint32 (index));
  g_variant_unref (msp_link_receive (&kind));
}

/* The session lasts until the worker ends, so nothing of it is freed. */
static void
set_up (MspSession *session, const int files[MSP_MODEL_MAX_FILES])
{
  MspMessageKind kind;
  GVariant *setup = msp_link_receive (&kind);
  GVariant *description;
  GError *error = NULL;

  g_assert (kind == MSP_MESSAGE_SETUP);
  g_variant_get (setup, "(vut@*&s@*)", &description, &session->n_profiles, &session->tables,
                 &session->config, &session->language, &session->texts);
  session->model = msp_model_attach (description, files, &error);
  if (session->model == NULL)
    msp_link_quit (MSP_MESSAGE_DECLINED, "%s", error->message);
  msp_model_set_fetch_func (session->model, fetch_block, NULL);
  session->sections = g_hash_table_new (g_str_hash, g_str_equal);
  session->host = (MspHost){ sizeof (MspHost), MSP_API_LEVEL };
  msp_services_install (&session->host);
  msp_reading_install (&session->host);
  msp_querying_install (&session->host);
  msp_emitting_install (&session->host);
}

static MspAnalyzer
find_analyzer (const GArray *analyzers, const char *name)
{
  for (guint i = 0; i < analyzers->len; i++)
    if (g_strcmp0 (g_array_index (analyzers, MspAnalyzer, i).name, name) == 0)
      return g_array_index (analyzers, MspAnalyzer, i);
  msp_link_quit (MSP_MESSAGE_DECLINED, "the file has changed, and no longer holds '%s'", name);
}

static void
serve_call (MspSession *session)
{
  MspMessageKind kind;
  g_autoptr (GVariant) request = msp_link_receive (&kind);
  MspCall call = { { sizeof (MspRun), &session->host }, session };

  g_assert (kind == MSP_MESSAGE_CALL);
  g_variant_get (request, MSP_WIRE_CALL, &call.profile_index, &call.memory_limit_bytes,
                 &call.time_limit_s);
  msp_services_begin (&call);
  msp_reading_begin (&call);
  msp_querying_begin (&call);
  msp_emitting_begin (&call);
  msp_containment_watch (&call);

  MspStatus status = call.profile_index == MSP_FROM_REDUCE
                         ? session->analyzer.reduce (&call.run)
                         : session->analyzer.map (
                             &call.run, msp_model_profile (session->model, call.profile_index));

  msp_containment_watch (NULL);
  msp_querying_end (&call);
  msp_reading_end (&call);
  msp_services_end (&call);
  msp_emitting_end (&call, status);
}

int
main (int argc, char **argv)
{
  static MspSession session;
  int files[MSP_MODEL_MAX_FILES];

  find_model_files (files);
  if (argc < 3 || !msp_containment_start ((pid_t)g_ascii_strtoll (argv[1], NULL, 10)))
    {
      g_printerr ("msprof-worker runs plugins for msprof-host, which starts it.\n");
      return 2;
    }

  const char *analyzer_name = argv[3];

  if (analyzer_name != NULL)
    set_up (&session, files);
  msp_link_send (MSP_MESSAGE_STARTED,
                 g_variant_new_uint64 (msp_memory_use (getpid ()).allocated_bytes));

  GArray *analyzers = msp_plugin_file_open (argv[2]);

  if (analyzer_name == NULL)
    {
      msp_link_send (MSP_MESSAGE_ANALYZERS, msp_plugin_file_describe (analyzers));
      _exit (EXIT_SUCCESS); /* without the plugin's destructors */
    }
  session.analyzer = find_analyzer (analyzers, analyzer_name);
  for (;;)
    serve_call (&session);
}
