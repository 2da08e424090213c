/* mstx marks and ranges, and the iterations of the step trace. */
#include "core/readers/ascend/trace.h"

gboolean
msp_trace_add_marker (MspTrace *self, const MspTraceEvent *event)
{
  MspSlice type = msp_trace_arg (event, "event_type");

  if (type.length == 0)
    return FALSE;

  MspMarkerRow *marker = msp_draft_add_to_markers (self->draft);
  marker->kind = msp_ascend_marker_kind (type);
  marker->name = msp_ascend_text (self->draft, event->name);
  marker->domain = msp_ascend_text (self->draft, msp_trace_arg (event, "domain"));
  marker->thread = msp_trace_id (event->tid);
  marker->start_ns = msp_parse_us_as_ns (event->start_us);
  marker->dur_ns = marker->kind == MSP_MARKER_RANGE ? msp_parse_us_as_ns (event->dur_us) : 0;
  return TRUE;
}

gboolean
msp_trace_add_iteration (MspTrace *self, const MspTraceEvent *event)
{
  gint32 id = msp_ascend_small_id (msp_trace_integer_arg (event, "Iteration ID"));

  if (id == MSP_NULL_I32)
    return FALSE;

  /* The lane's other slices are phases of the iteration, and no work either. */
  if (msp_slice_is (event->category, "Iteration Time"))
    msp_ascend_add_iteration (self->draft, id, msp_parse_us_as_ns (event->start_us),
                              msp_parse_us_as_ns (event->dur_us));
  return TRUE;
}
