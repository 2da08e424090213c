#include "core/live/watch/probe.h"

#include "core/live/stop.h"
#include "core/live/watch/child.h"
#include "core/parse/number.h"
#include "core/readers/captures.h"
#include "core/readers/layout.h"

/* What a file that is still being written looks like. Repairs are no reason to wait. */
#define CUT_CODES "*cut-short|stream.failed|bundle.file-corrupt|bundle.unreadable|database.*"

typedef struct {
  const char *path;
  const MspLoadOptions *load;
} Probe;

static const MspPieceFacts unknown = {
  .rank = MSP_NULL_I32,
  .last_rank = MSP_NULL_I32,
  .world_size = MSP_NULL_I32,
  .first_step = MSP_NULL_I32,
  .last_step = MSP_NULL_I32,
  .start_ns = MSP_NULL_I64,
  .end_ns = MSP_NULL_I64,
};

static void
widen (gint32 *least, gint32 *most, gint32 value)
{
  if (value != MSP_NULL_I32 && (*least == MSP_NULL_I32 || value < *least))
    *least = value;
  *most = MAX (*most, value);
}

static void
note_span (MspPieceFacts *facts, gint64 start_ns, gint64 dur_ns)
{
  gint64 end_ns = 0;

  if (start_ns < 0 || __builtin_add_overflow (start_ns, MAX (dur_ns, 0), &end_ns))
    return;
  if (facts->start_ns == MSP_NULL_I64 || start_ns < facts->start_ns)
    facts->start_ns = start_ns;
  facts->end_ns = MAX (facts->end_ns, end_ns);
}

static gint64
metadata_integer (const MspBlock *block, const char *name)
{
  const char *text = msp_block_metadata (block, name);

  return text != NULL ? msp_parse_integer (msp_slice (text)) : MSP_NULL_I64;
}

static void
note_profile (MspPieceFacts *facts, const MspProfile *profile, const MspBlock *block)
{
  const gint32 *steps = msp_block_values (block, MSP_TABLE_STEPS, "step");
  const gint64 *starts_ns = msp_block_values (block, MSP_TABLE_STEPS, "start_ns");
  const gint64 *durs_ns = msp_block_values (block, MSP_TABLE_STEPS, "dur_ns");
  const gint32 *members = msp_block_values (block, MSP_TABLE_GROUP_MEMBERS, "global_rank");
  const char *host = msp_block_metadata (block, "host.uid");
  gint64 world_size = metadata_integer (block, "distributed.world_size");

  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_STEPS); i++)
    {
      widen (&facts->first_step, &facts->last_step, steps[i]);
      note_span (facts, starts_ns[i], durs_ns[i]);
    }
  if (facts->start_ns == MSP_NULL_I64)
    note_span (facts, metadata_integer (block, "collection.end_ns"), 0);
  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_GROUP_MEMBERS); i++)
    world_size = MAX (world_size, (gint64)members[i] + 1);
  if (world_size > 0 && world_size <= MSP_LARGEST_WORLD_SIZE)
    facts->world_size = MAX (facts->world_size, (gint32)world_size);

  if (profile->rank < MSP_LARGEST_WORLD_SIZE)
    widen (&facts->rank, &facts->last_rank, profile->rank);
  facts->seat =
      facts->rank != MSP_NULL_I32
          ? facts->rank
          : -1 - (gint64)((host != NULL ? g_str_hash (host) : 0) + (guint)profile->device);
}

static void
probe (gpointer result, gconstpointer data)
{
  const Probe *self = data;
  const char *inputs[] = { self->path, NULL };
  MspPieceFacts *facts = result;
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (MspModel) model = msp_load (inputs, NULL, self->load, diagnostics, &error);
  const GPtrArray *remarks = msp_diagnostics_list (diagnostics);

  *facts = unknown;
  facts->is_usable = model != NULL;
  for (guint i = 0; i < remarks->len; i++)
    {
      const MspDiagnostic *remark = remarks->pdata[i];

      facts->is_cut |=
          remark->level == MSP_DIAGNOSTIC_DAMAGE && msp_name_matches (remark->code, CUT_CODES);
    }
  for (guint i = 0; model != NULL && i < msp_model_profile_count (model); i++)
    if (msp_model_profile (model, i)->role == MSP_ROLE_TARGET)
      note_profile (facts, msp_model_profile (model, i), msp_model_block (model, i));
}

static void
finish_probe (MspChild *child, MspPiece *piece)
{
  piece->facts = unknown;
  msp_child_finish (child, &piece->facts);
  if (piece->facts.start_ns == MSP_NULL_I64)
    piece->facts.start_ns = piece->facts.end_ns = MAX (piece->look.modified_ns, 0);
  if (!piece->facts.is_usable)
    piece->facts.seat = msp_piece_writer (piece->path);
}

gboolean
msp_pieces_probe (const GPtrArray *pieces, const char *dir, const MspLoadOptions *load,
                  GError **error)
{
  g_auto (GStrv) paths = msp_pieces_paths (pieces, dir);
  g_autofree MspChild **children = g_new0 (MspChild *, pieces->len);
  MspLoadOptions options = msp_load_options_default ();
  guint n_started = 0;
  guint n_finished = 0;

  options.tables = MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_METADATA)
                   | MSP_TABLE_BIT (MSP_TABLE_GROUP_MEMBERS);
  options.limits = load->limits;
  options.jobs = 1;
  for (; n_started < pieces->len && !msp_stop_is_requested (); n_started++)
    {
      Probe work = { paths[n_started], &options };

      if (n_started - n_finished == load->jobs)
        {
          finish_probe (children[n_finished], pieces->pdata[n_finished]);
          n_finished++;
        }
      children[n_started] = msp_child_start (probe, &work, sizeof (MspPieceFacts), error);
      if (children[n_started] == NULL)
        break;
    }
  for (; n_finished < n_started; n_finished++)
    finish_probe (children[n_finished], pieces->pdata[n_finished]);
  return n_started == pieces->len || msp_stop_is_requested ();
}
