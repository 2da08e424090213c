/* Sentences about a report that the terminal, the page and the Markdown file share. */
#pragma once

#include "core/report/report.h"

/* The catalogue's `report.<name>`, or that id if a broken installation lacks it. */
char *msp_say (const MspReport *report, const char *name, const MspField *fields, guint32 n_fields);

/* Likewise `report.<group>.<name>`, which has no fields; borrowed. */
const char *msp_word (const MspReport *report, const char *group, const char *name);

/* Such as "ranks 0-3"; empty if there are none. */
char *msp_say_ranks (const MspReport *report, const GArray *ranks);

/* Such as "12.345 ms". */
char *msp_say_recoverable (const MspReport *report, const MspReportFinding *finding);

/* Such as "advisor.aicpu, ranks 0-3". */
char *msp_say_origin (const MspReport *report, const MspReportFinding *finding);

/* The message after its file or ranks, and then its code. */
char *msp_say_remark (const MspReport *report, const MspRemark *remark);

/* Such as "compare skipped: ...". */
char *msp_say_plugin (const MspReport *report, const MspReportPlugin *plugin);

/* What stands in place of findings: it tells "nothing found" from "not everything examined". */
char *msp_say_no_findings (const MspReport *report);

/* How many warnings and analyses that did not run there are; NULL if there are none. */
char *msp_say_gaps (const MspReport *report);

/* Where the target's mean step goes; NULL if no profile tells. */
char *msp_say_step_parts (const MspReport *report);

/* A sentence for each role: the profiles, their ranks and the step time. */
GPtrArray *msp_say_what_was_read (const MspReport *report);
