#include "core/readers/ascend/ascend.h"

/* A framework's export is msprof's with the framework's own events added, so it is preferred. */
static const MspFormat framework_text = { "ascend-text", "ascend", 40 };
static const MspFormat msprof_text = { "msprof-text", "ascend", 20 };

MspFragment *
msp_ascend_text_fragment (MspReading *reading, MspTopic topics, gint32 device)
{
  return msp_reading_fragment (reading, reading->place->is_msprof ? &msprof_text : &framework_text,
                               topics, device);
}
