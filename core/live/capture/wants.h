/* From analyzers to the switches that record their data. */
#pragma once

#include "core/host/host.h"
#include "core/live/capture/switches.h"

/* @config is the merged configuration. Fails with MSP_ERROR_USAGE if its `capture.needs` names an
 * unknown kind of data. */
gboolean msp_switches_serve (MspSwitches *self, const MspSelection *selection, JsonObject *config,
                             GError **error);
