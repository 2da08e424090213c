/* The cluster plugin's tables: summaries for the report, and msprof-analyze's files. */
#pragma once

#include "job/layout.h"

/* Adds step_times, stage_times and groups to the report. */
void report_layout_tables (const Layout *layout);

/* Adds communication, bandwidth and links. Beside the layout's tables, declare `transfers` and
 * `links`. */
void report_traffic_tables (const Layout *layout);

/* Writes cluster_analysis_output. It is apart from the verdict so that only those who ask for the
 * files pay for their rows, and get them even where there is no verdict to give. */
extern const MspAnalyzer cluster_files_analyzer;
