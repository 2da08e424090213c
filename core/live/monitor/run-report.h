/* One report of all windows so far: each finding at its worst, and the run's totals. */
#pragma once

#include "core/live/monitor/history.h"

typedef struct {
  MspReport *report;
  MspModel *model; /* each profile holds one step, the mean of the run's */
  MspDiagnostics *diagnostics;
  GPtrArray *outcomes;
  GPtrArray *evidence;
} MspRunReport;

/* Valid until @job or @history changes. @of_start holds what was said before any record came. */
MspRunReport *msp_run_report_new (const MspCatalogue *catalogue, const MspFollowedJob *job,
                                  const MspRunHistory *history, MspDiagnostics *of_start,
                                  GError **error);
void msp_run_report_free (MspRunReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRunReport, msp_run_report_free)
