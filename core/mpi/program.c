/* Every process parses its own command line as msprof-host would. Where that starts the pipeline,
 * process 0 leads and the others serve it. */
#include "core/mpi/program.h"

#include "core/base/error-text.h"
#include "core/cli/program.h"
#include "core/mpi/leader.h"
#include "core/mpi/member.h"
#include "core/mpi/stop.h"

#define TIMEOUT_VARIABLE "MSPROF_MPI_TIMEOUT_S"
#define DEFAULT_TIMEOUT_S 120
#define MOST_TIMEOUT_S 86400

static const struct {
  const char *name;
  MspCommandFunc run;
} commands[] = {
  { "analyze", msp_command_analyze },
  { "advisor", msp_command_advisor },
  { "cluster", msp_command_cluster },
  { "compare", msp_command_compare },
};

/* An alias has to be the same on all machines, which would take every text to one of them. */
static const MspRefusal refusals[] = { { "redact", "fatal.mpi-redact" }, { NULL } };

static guint process;
static guint n_processes;
static MspExchange *exchange;

char *
msp_command_names (void)
{
  GString *names = g_string_new (commands[0].name);

  for (guint i = 1; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (names, ", %s", commands[i].name);
  return g_string_free (names, FALSE);
}

static MspExitStatus
dispatch (char **arguments, GError **error)
{
  static const char *const others[] = { "auto-completion", "capture", "export", "import", "inspect",
                                        "monitor",         "plugin",  "sql",    "watch",  NULL };
  const char *word = arguments[1];

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_strcmp0 (word, commands[i].name) == 0)
      return commands[i].run (arguments + 1, error);
  if (word == NULL || !g_strv_contains (others, word))
    return commands[0].run (arguments, error);

  g_autofree char *names = msp_command_names ();

  msp_error_say (error, MSP_ERROR_USAGE, "fatal.mpi-command",
                 MSP_FIELDS ({ "command", msp_text (word) }, { "known", msp_text (names) }));
  return MSP_EXIT_FAILURE;
}

static GBytes *
pack_failure (const GError *error)
{
  g_assert (error != NULL);
  return msp_mpi_pack (MSP_REQUEST_FAILED,
                       g_variant_new ("(i^ay^ay)",
                                      error->domain == MSP_ERROR ? error->code : MSP_ERROR_INPUT,
                                      g_get_host_name (), error->message));
}

/* Until process 0 says goodbye. Without a @member, each request is answered with @refusal. */
static void
serve (MspMember *member, const GError *refusal)
{
  for (GBytes *message; (message = msp_exchange_receive (exchange, 0)) != NULL;
       g_bytes_unref (message))
    {
      g_autoptr (GError) error = NULL;
      MspRequest kind;
      g_autoptr (GVariant) request = msp_mpi_unpack (message, &kind);
      GVariant *answer = member != NULL ? msp_member_answer (member, kind, request, &error) : NULL;
      g_autoptr (GBytes) reply = answer != NULL ? msp_mpi_pack (kind, answer)
                                                : pack_failure (member != NULL ? error : refusal);

      msp_exchange_send (exchange, 0, reply);
    }
}

static MspExitStatus
run_as_member (const MspOptions *options, G_GNUC_UNUSED const MspPipelineDefaults *defaults,
               GError **error)
{
  MspOptions own = *options;

  /* Process 0 sends what it has read from there. */
  own.config_file = NULL;

  g_autoptr (MspInvocation) invocation = msp_invocation_new (&own, error);

  if (invocation == NULL)
    return MSP_EXIT_FAILURE;

  g_autoptr (MspMember) member = msp_member_new (process, invocation);

  serve (member, NULL);
  return MSP_EXIT_OK;
}

/* Only process 0 prints. If it asks for more than a command line allowed, it is told why. */
static MspExitStatus
dispatch_as_member (char **arguments, G_GNUC_UNUSED GError **error)
{
  g_autoptr (GError) refusal = NULL;

  if (freopen ("/dev/null", "w", stdout) != NULL)
    dispatch (arguments, &refusal);
  if (refusal == NULL)
    msp_error_say (&refusal, MSP_ERROR_USAGE, "fatal.no-input", NULL, 0);
  serve (NULL, refusal);
  return MSP_EXIT_OK;
}

static MspExitStatus
run_as_leader (const MspOptions *options, const MspPipelineDefaults *defaults, GError **error)
{
  msp_stop_explain_signal ();
  return msp_leader_run (exchange, n_processes, options, defaults, error);
}

static gboolean
read_timeout (guint *timeout_s)
{
  const char *text = g_getenv (TIMEOUT_VARIABLE);
  guint64 value = DEFAULT_TIMEOUT_S;
  gboolean is_sound =
      text == NULL || g_ascii_string_to_unsigned (text, 10, 1, MOST_TIMEOUT_S, &value, NULL);

  *timeout_s = is_sound ? (guint)value : DEFAULT_TIMEOUT_S;
  return is_sound;
}

static MspExitStatus
dispatch_as_leader (char **arguments, GError **error)
{
  guint timeout_s = 0;

  if (read_timeout (&timeout_s))
    return dispatch (arguments, error);
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               TIMEOUT_VARIABLE ": '%s' is not a whole number from 1 to %d",
               g_getenv (TIMEOUT_VARIABLE), MOST_TIMEOUT_S);
  return MSP_EXIT_FAILURE;
}

static void
on_lost (guint peer, guint timeout_s)
{
  GError *error = NULL;

  msp_error_say (&error, MSP_ERROR_INPUT, "fatal.mpi-lost",
                 MSP_FIELDS ({ "process", msp_int (peer) }, { "timeout_s", msp_int (timeout_s) }));
  msp_error_add_code (&error, "mpi.lost");
  msp_stop_with_error (error);
}

MspExitStatus
msp_mpi_program_run (MspTransport *transport, char **arguments)
{
  gboolean is_leader = transport->process == 0;
  guint timeout_s = 0;

  read_timeout (&timeout_s);
  msp_stop_prepare ();
  process = transport->process;
  n_processes = transport->n_processes;
  exchange = msp_exchange_new (transport, timeout_s, on_lost);
  msp_options_refuse_everywhere (refusals);
  msp_pipeline_divert (is_leader ? run_as_leader : run_as_member);

  MspExitStatus status =
      msp_program_run (is_leader ? dispatch_as_leader : dispatch_as_member, arguments);

  g_clear_pointer (&exchange, msp_exchange_free);
  return status;
}
