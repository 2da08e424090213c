/* Recoverable time. Every rule's figure comes from here, so none can claim more than the part of
 * the ledger that it would shrink. */
#pragma once

#include "study.h"

/* What a fix could save over all steps, or null if the profile cannot tell. Each takes a merged
 * set of time. */

/* @lost is the time that the fix would remove; all of it lies in @part. */
int64_t gain_within_ns (const Study *study, const MspIntervals *lost, Part part);

/* Host work costs only while the device stands idle under it. */
int64_t gain_of_host_time_ns (const Study *study, const MspIntervals *host_time);

/* Communication costs only while no compute kernel covers it. */
int64_t gain_of_transfer_time_ns (const Study *study, const MspIntervals *transfer_time);

/* Kernels cost only while no other work runs. @is_blamed has a flag for each row of `kernels`. */
int64_t gain_of_kernels_ns (const Study *study, const bool *is_blamed);

/* Kernels that would get shorter, each by its share from 0 to 1. Other compute hides that gain, but
 * communication beside them need not: it is usually the one that is hidden. */
int64_t gain_of_kernel_shares_ns (const Study *study, const double *lost_share);

/* For a part by its name in the table `ledger`, such as `copy` or `idle_gc`, or `communication`:
 * how much of it lies under @spans, or all of it if they are NULL. False if there is no such part.
 */
bool gain_in_named_part (const Study *study, const char *name, const MspIntervals *spans,
                         int64_t *gain_ns);
