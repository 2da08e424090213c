/* The line of the user's own code behind an event. Declare the table `host_events`.
 * The list `library_frames` of the configuration's section `source` says what is not theirs. */
#ifndef MSPROF_LIB_SOURCE_H
#define MSPROF_LIB_SOURCE_H

#include <msprof/lib/index.h>
#include <msprof/lib/views.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Set the first two fields and zero the rest. It remembers each stack and frame that it has read,
 * so keep one for many questions. */
typedef struct {
  MspRun *run;
  const MspHostEventView *events;
  MspIndex texts;
  MSP_VEC (const char *) own_frames;
} MspSourceFinder;

/* The innermost frame outside the libraries, such as `train.py(354): main`. NULL if no stacks were
 * recorded or @event_row is MSP_NO_ROW. */
const char *msp_find_source (MspSourceFinder *finder, int32_t event_row);

#ifdef __cplusplus
}
#endif

#endif
