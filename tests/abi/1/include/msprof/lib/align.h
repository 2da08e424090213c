/* Lining up two sequences, such as the operators of two runs. */
#ifndef MSPROF_LIB_ALIGN_H
#define MSPROF_LIB_ALIGN_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For each key of @a the position of its partner in @b, or MSP_NO_ROW. Partners are equal and
 * ascend. The longest run of equal keys is paired first, and then what lies to its left and right.
 * Sequences of many thousands are followed side by side, and after a difference taken up again at
 * the nearest place where they agree, so the time grows with the length and not with its square. */
int32_t *msp_align (MspRun *run, const uint32_t *a, int32_t a_count, const uint32_t *b,
                    int32_t b_count);

#ifdef __cplusplus
}
#endif

#endif
