/* Ascend's ways of writing "none", and of wrapping lists. */
#pragma once

#include "core/model/draft.h"
#include "core/parse/slice.h"

static inline gint64
msp_ascend_id (gint64 value)
{
  return value < 0 || value == G_MAXUINT32 ? MSP_NULL_I64 : value;
}

static inline gint32
msp_ascend_small_id (gint64 value)
{
  return value < 0 || value > G_MAXINT32 ? MSP_NULL_I32 : (gint32)value;
}

static inline MspTextId
msp_ascend_text (MspDraft *draft, MspSlice text)
{
  if (text.length == 0 || msp_slice_is (text, "N/A") || msp_slice_is (text, "INVALID_TYPE"))
    return MSP_NULL_TEXT;
  return msp_string_pool_add (draft->strings, text.data, text.length);
}

/* Shapes, without the second pair of quotes that kernel tables put around them. */
MspTextId msp_ascend_shapes (MspDraft *draft, MspSlice text);

/* Data types or layouts, without the `DT_` or `FORMAT_` that some versions put before each. */
MspTextId msp_ascend_tensor_kinds (MspDraft *draft, MspSlice text);

/* A list that a framework joined with `;` and a line break, joined with @separator instead. */
MspTextId msp_ascend_list (MspDraft *draft, MspSlice text, char separator);

/* Among CANN's modules, `APP` is what the application itself took, which is its allocator's pool.
 * Everywhere else it is the whole process, so the module gets a name of its own. */
static inline MspSlice
msp_ascend_module_name (MspSlice name)
{
  return msp_slice_is (name, "APP") ? msp_slice ("APP_POOL") : name;
}

/* A size in @unit_bytes as bytes. */
gint64 msp_ascend_bytes (double size, double unit_bytes);

/* Null unless both times are known. */
static inline gint64
msp_ascend_elapsed_ns (gint64 start_ns, gint64 end_ns)
{
  return start_ns >= 0 && end_ns >= 0 ? end_ns - start_ns : MSP_NULL_I64;
}

/* From an mstx `event_type`. */
static inline guint8
msp_ascend_marker_kind (MspSlice type)
{
  return msp_slice_has_prefix (type, "mark") ? MSP_MARKER_INSTANT : MSP_MARKER_RANGE;
}

void msp_ascend_add_iteration (MspDraft *draft, gint32 id, gint64 start_ns, gint64 dur_ns);
