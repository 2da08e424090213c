/* Hands a merged report over: the files, then the summary. */
#pragma once

#include "core/cli/plan.h"

gboolean msp_deliver_report (const MspPlan *plan, const MspReport *report,
                             const MspPipelineDefaults *defaults, GError **error);

/* Takes @text, and prints it as a line of stderr. */
void msp_tell (char *text);

/* One line on stderr for each analyzer that failed. */
void msp_print_failures (const MspReport *report);

/* Fails, with their reasons, if analyzers that were asked for their files were skipped. */
gboolean msp_check_own_plugins_ran (const MspPlan *plan, const MspReport *report, GError **error);
