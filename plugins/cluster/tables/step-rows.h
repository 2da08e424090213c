/* The step table of cluster_analysis_output: a row for each rank and step, then for each pipeline
 * stage and step. Beside the layout's tables, declare `recorded_steps`. */
#pragma once

#include "database-tables.h"

/* Both add no table if no step is known. */
void add_step_table_for_csv (const Usage *usage, TableList *list);
void add_step_table_for_database (const Usage *usage, TableList *list);
