/* Facts about a profile's chip. */
#ifndef MSPROF_LIB_CHIPS_H
#define MSPROF_LIB_CHIPS_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A number such as `memory_bytes`: the metadata `device.<name>`, else that of the chip's entry
 * under `models` in the configuration's section `chips`, else NaN. @model overrides the profile's
 * own name for its chip, unless it is NULL or empty. */
double msp_chip_fact (MspRun *run, const MspProfile *profile, const char *model, const char *name);

#ifdef __cplusplus
}
#endif

#endif
