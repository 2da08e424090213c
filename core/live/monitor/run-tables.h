/* The monitor's own tables in the report of a run. */
#pragma once

#include "core/live/monitor/history.h"

void msp_add_run_tables (MspOutcome *outcome, const MspFollowedJob *job,
                         const MspRunHistory *history);
