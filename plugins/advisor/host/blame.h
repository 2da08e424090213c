/* Reporting idle time that the host is to blame for. */
#pragma once

#include "check.h"
#include "host/idleness.h"

/* The part of @host_time that the ledger gives to @cause. */
MspIntervals blame_time (const Study *study, const MspIntervals *host_time, Cause cause);

/* Marks the steps in which some of @time lies. */
void blame_mark_steps (Check *check, const MspIntervals *time);

/* As check_report (), with the idle time @lost as the gain. Adds `idle_us`, the platform's own
 * advice (`advisor.<rule>[.<variant>].ascend`, `.gpu` or `.cpu`), and a resource that was saturated
 * during most of @lost. */
void blame_report (Check *check, Advice advice, const MspIntervals *lost, const MspField *evidence,
                   uint32_t n_evidence);
