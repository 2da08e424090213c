/* Follows a job until its records end or the user does, analysing each window that closes. */
#pragma once

#include "core/cli/plan.h"
#include "core/live/monitor/job.h"

typedef struct {
  MspFollowOptions follow;
  gboolean follows_files;
  gboolean prints_json;
  const char *metrics_path; /* may be NULL, like the next */
  const char *workbook_path;
} MspMonitorRequest;

/* Returns as an MspCommandFunc does. */
MspExitStatus msp_monitor_run (const MspPlan *plan, const MspMonitorRequest *request,
                               GError **error);
