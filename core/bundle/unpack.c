/* Peels the layers off a file, whatever they are, until what is left can go to the visitor. */
#include "core/bundle/decoder.h"
#include "core/bundle/ending.h"
#include "core/bundle/spool.h"
#include "core/bundle/walk.h"

#include <errno.h>
#include <unistd.h>

#define SPLIT_CAUSE "it is one part of a split archive"

/* The state behind a flow: a descriptor or a decoder. */
typedef struct {
  MspWalk *walk;
  const MspItem *item;
  int descriptor;
  MspDecoder *decoder;
  off_t offset;
} Layer;

static gssize
pull_from_descriptor (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  Layer *self = data;
  gssize length = TEMP_FAILURE_RETRY (
      self->item->descriptor >= 0 ? pread (self->descriptor, buffer, size_bytes, self->offset)
                                  : read (self->descriptor, buffer, size_bytes));

  if (length < 0)
    {
      g_set_error_literal (error, MSP_HARM, MSP_HARM_UNREADABLE, g_strerror (errno));
      return -1;
    }
  self->offset += length;
  if (self->item->is_on_disk)
    msp_walk_advance (self->walk, self->item, (guint64)length);
  return length;
}

static gssize
pull_from_decoder (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  Layer *self = data;
  gssize length = msp_decoder_pull (self->decoder, buffer, size_bytes, error);

  return length <= 0 || msp_walk_count_unpacked (self->walk, self->item, (guint64)length, error)
             ? length
             : -1;
}

static void
report (MspWalk *walk, const MspItem *item, MspHarm harm, const char *cause)
{
  g_autoptr (GError) error = g_error_new_literal (MSP_HARM, (int)harm, cause);

  msp_walk_report (walk, item, error,
                   harm == MSP_HARM_CUT ? msp_descriptor_size_bytes (item->descriptor) : 0, "");
}

static void
visit (MspWalk *walk, const MspItem *item, MspFlow *flow)
{
  g_autoptr (GInputStream) stream = msp_flow_open_stream (flow);
  g_autofree char *unpacked_path = msp_path_without_compression (item->unpacked_path);
  MspEntry entry = { item->path, item->is_named ? item->path : NULL, stream, unpacked_path, flow };
  GError *error = NULL;

  if (!walk->visitor->visit (&entry, walk->data, &error))
    msp_walk_fail (walk, error);
}

static char *
unpack_compressed (MspWalk *walk, const MspItem *item, MspPacking packing, MspFlow *flow)
{
  g_autoptr (MspDecoder) decoder = msp_decoder_new (packing, flow);
  g_auto (MspFlow) decoded = { pull_from_decoder, &(Layer){ walk, item, .decoder = decoder } };
  g_auto (MspItem) content = msp_item_copy (item);

  content.descriptor = -1;
  content.is_on_disk = content.is_named = content.is_in_stream = FALSE;
  if (msp_packing_is_compression (msp_sniff_packing (&decoded, "")))
    {
      if (!msp_walk_check_depth (walk, item))
        return NULL;
      content.depth++;
    }

  char *last_name = msp_unpack (walk, &content, &decoded);
  if (last_name != NULL && !msp_walk_has_failed (walk))
    msp_flow_drain (&decoded);
  if (decoded.error != NULL
      && (flow->error == NULL
          || !g_error_matches (decoded.error, flow->error->domain, flow->error->code)))
    msp_walk_report (walk, item, decoded.error, msp_decoder_offset (decoder), last_name);
  return last_name;
}

static void
read_spooled (MspSource *self, MspWalk *walk)
{
  if (msp_source_claim (self) == 0)
    msp_unpack_descriptor (walk, &self->item, self->item.descriptor);
}

/* With @is_for_others, another thread reads the copy while this one moves on. */
static char *
unpack_copy (MspWalk *walk, const MspItem *item, MspFlow *flow, gboolean is_for_others)
{
  g_autoptr (GInputStream) stream = msp_flow_open_stream (flow);
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSpool) spool = msp_spool_new (stream, &error);
  g_auto (MspItem) copy = msp_item_copy (item);

  if (spool == NULL)
    {
      msp_walk_fail (walk, g_steal_pointer (&error));
      return g_strdup ("");
    }
  copy.descriptor = spool->descriptor;
  copy.is_on_disk = copy.is_in_stream = FALSE;
  copy.is_cut_upstream |= error != NULL;
  if (is_for_others)
    {
      g_autoptr (MspSource) source = msp_source_new (&copy, read_spooled);

      msp_walk_offer (walk, source);
    }
  else if (!msp_walk_has_failed (walk))
    msp_unpack_descriptor (walk, &copy, copy.descriptor);
  return g_strdup ("");
}

static char *
unpack_archive (MspWalk *walk, const MspItem *item, MspPacking packing, MspFlow *flow)
{
  if (item->descriptor < 0 && (packing == MSP_PACKING_ZIP || packing == MSP_PACKING_7Z))
    return unpack_copy (walk, item, flow, FALSE);
  if (item->depth > 0)
    msp_walk_charge (walk, item, MSP_INNER_ARCHIVE_BYTES);

  MspEnding ending = msp_ending_of (item->descriptor, packing);
  g_autoptr (MspSource) source = msp_archive_source_new (item, packing, walk);

  if (source != NULL)
    {
      if (!item->is_awaited)
        msp_walk_offer (walk, source);
      source->read (source, walk);
      msp_walk_withdraw (walk, source);
    }
  else if (ending == MSP_ENDING_OF_VOLUMES)
    report (walk, item, MSP_HARM_UNSUPPORTED, SPLIT_CAUSE);
  else if (ending == MSP_ENDING_MISSING && packing == MSP_PACKING_7Z)
    report (walk, item, MSP_HARM_CUT, "the index at its end is missing");
  else
    return msp_archive_read_through (walk, item, packing, packing == MSP_PACKING_7Z ? NULL : flow);
  return g_strdup ("");
}

/* The last part of a split zip starts in the middle of a file. */
static gboolean
is_last_volume (const MspItem *item)
{
  return item->descriptor >= 0 && g_str_has_suffix (item->path, ".zip")
         && msp_ending_of (item->descriptor, MSP_PACKING_ZIP) == MSP_ENDING_OF_VOLUMES;
}

char *
msp_unpack (MspWalk *walk, const MspItem *item, MspFlow *flow)
{
  MspPacking packing = msp_sniff_packing (flow, item->path);

  if (packing == MSP_PACKING_SPLIT || (packing == MSP_PACKING_NONE && is_last_volume (item)))
    report (walk, item, MSP_HARM_UNSUPPORTED, SPLIT_CAUSE);
  else if (packing == MSP_PACKING_FOREIGN)
    report (walk, item, MSP_HARM_UNSUPPORTED,
            "its kind of archive or compression is not supported");
  else if (packing == MSP_PACKING_NONE)
    visit (walk, item, flow);
  else
    {
      g_autofree char *stem = msp_path_without_archive (item->unpacked_path);
      g_auto (MspItem) packed = msp_item_copy (item);

      if (stem != NULL && !item->is_input)
        packed.nesting = walk->visitor->nesting (stem);
      packed.is_awaited |= packed.nesting != MSP_NESTING_APART;
      if (stem != NULL && item->is_in_stream && !packed.is_awaited && msp_walk_lacks_work (walk))
        return unpack_copy (walk, &packed, flow, TRUE);
      if (msp_packing_is_compression (packing))
        return unpack_compressed (walk, &packed, packing, flow);
      if (msp_walk_check_depth (walk, item))
        return unpack_archive (walk, &packed, packing, flow);
    }
  return NULL;
}

void
msp_unpack_descriptor (MspWalk *walk, const MspItem *item, int descriptor)
{
  g_auto (MspFlow) flow = { pull_from_descriptor, &(Layer){ walk, item, descriptor } };
  MspStamp stamp = item->is_on_disk ? msp_stamp_take (descriptor) : (MspStamp){ 0 };

  g_free (msp_unpack (walk, item, &flow));
  if (msp_stamp_is_stale (&stamp, descriptor, item->is_named ? item->path : NULL))
    msp_walk_report_change (walk, item);
  if (flow.error != NULL)
    msp_walk_report (walk, item, flow.error, flow.position, NULL);
  else if (item->is_input && flow.head_length == 0)
    report (walk, item, MSP_HARM_UNREADABLE, "it is empty");
}
