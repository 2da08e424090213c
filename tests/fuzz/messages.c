/* What a worker may send, from the socket to the written report. The input is the analyzer's name,
 * a line break, and then the frames. */
#include "core/host/analyzer-info.h"
#include "core/host/call-results.h"
#include "core/host/channel.h"
#include "core/host/merge.h"
#include "core/report/documents.h"
#include "core/report/report.h"
#include "tests/fuzz/targets.h"

#include <sys/socket.h>
#include <unistd.h>

static MspChannel
channel_holding (MspSlice frames)
{
  int ends[2];

  g_assert_cmpint (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), ==, 0);
  g_assert_cmpint (write (ends[1], frames.data, frames.length), >=, 0);
  close (ends[1]);
  return (MspChannel){ .fd = ends[0], .allowance_bytes = 1 << 20 };
}

static void
read_descriptors (GVariant *list)
{
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) descriptor = g_variant_get_child_value (list, i);
      G_GNUC_UNUSED g_autoptr (MspAnalyzerInfo) analyzer =
          msp_analyzer_info_new (descriptor, "fuzz.so", NULL);
    }
}

/* NULL unless a call comes to a proper end. */
static MspOutcome *
receive_call (MspChannel *channel, const char *name, gint32 rank)
{
  g_autoptr (MspOutcome) call = msp_outcome_new (name, NULL);
  MspMessageKind kind;

  for (GVariant *received; msp_channel_receive (channel, &kind, &received) == MSP_CHANNEL_MESSAGE;)
    {
      g_autoptr (GVariant) body = received;

      if (kind == MSP_MESSAGE_ANALYZERS)
        read_descriptors (body);
      if (kind == MSP_MESSAGE_TABLE && !msp_call_results_add_table (call, body, NULL))
        break;
      if (kind == MSP_MESSAGE_DONE)
        return msp_call_results_finish (call, body, rank, NULL) && call->status == MSP_OUTCOME_OK
                   ? g_steal_pointer (&call)
                   : NULL;
    }
  return NULL;
}

static void
write_report (MspOutcome *outcome)
{
  static MspCatalogue *catalogue;
  g_autoptr (GPtrArray) outcomes = g_ptr_array_new ();
  FILE *nowhere = fopen ("/dev/null", "we");

  if (catalogue == NULL)
    catalogue = msp_catalogue_load ((const char *[]){ CONFIG_DIR, NULL }, "en", NULL);
  g_ptr_array_add (outcomes, outcome);

  g_autoptr (MspReport) report = msp_report_new (catalogue, NULL, NULL, outcomes);

  g_assert_nonnull (nowhere);
  msp_write_json (nowhere, report);
  msp_write_markdown (nowhere, report);
  msp_write_html (nowhere, report);
  fclose (nowhere);
}

void
fuzz_messages (MspSlice input)
{
  const char *line_end = memchr (input.data, '\n', input.length);

  if (line_end == NULL)
    return;

  gsize name_bytes = (gsize)(line_end - input.data);
  g_autofree char *name = g_strcanon (g_strndup (input.data, name_bytes), G_CSET_a_2_z, '_');
  MspChannel channel = channel_holding ((MspSlice){ line_end + 1, input.length - name_bytes - 1 });
  g_autoptr (GPtrArray) calls = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_outcome_free);
  g_autoptr (MspOutcome) outcome = msp_outcome_new (name, "1");
  g_autoptr (MspSpill) spill = msp_spill_new (G_MAXUINT64);

  for (MspOutcome *call; (call = receive_call (&channel, name, (gint32)calls->len)) != NULL;)
    g_ptr_array_add (calls, call);
  msp_channel_clear (&channel);
  msp_merge_items (outcome, (MspOutcome **)calls->pdata, calls->len);
  if (calls->len > 0
      && msp_merge_tables (outcome, (MspOutcome **)calls->pdata, calls->len, spill, NULL))
    write_report (outcome);
}
