/* The `monitor` case: a generated job through a pipe into `msprof-host monitor` on one core. */
#pragma once

#include "tests/benchmark/cases.h"

/* Prints the figures. Fails if a record is lost, or the planted slowdown is not told in time. */
gboolean msp_run_stream (const MspRequest *request, GError **error);
