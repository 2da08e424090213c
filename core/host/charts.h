/* Chart descriptions on the host's side: read from a worker, and checked against their tables. */
#pragma once

#include "core/host/results.h"

/* From a MSP_WIRE_CHART, into which its texts point. Its two lists are never NULL. */
MspChart *msp_chart_new (GVariant *message);
void msp_chart_free (MspChart *self);

/* Drops the charts that repeat an id or have no rows to draw. Fails with MSP_ERROR_PLUGIN if one
 * does not fit its kind or its table. */
gboolean msp_charts_settle (MspOutcome *outcome, GError **error);

/* The word of report.json. */
const char *msp_chart_kind_name (MspChartKind kind);
