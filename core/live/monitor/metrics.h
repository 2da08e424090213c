/* The state of a run as an OpenMetrics text file, for Prometheus. */
#pragma once

#include "core/live/monitor/history.h"

/* Replaces @path at once, so that a reader never sees a part. Fails with MSP_ERROR_OUTPUT. */
gboolean msp_metrics_write (const char *path, const MspFollowedJob *job,
                            const MspRunHistory *history, guint client_count, GError **error);
