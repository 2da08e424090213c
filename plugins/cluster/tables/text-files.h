/* The JSON files of cluster_analysis_output. Each function adds the export @path. */
#pragma once

#include "usage.h"

void export_group_json (const Usage *usage, const char *path);

/* These two write no file if there is nothing to put in it. */
void export_communication_json (const Usage *usage, const char *path);
void export_matrix_json (const Usage *usage, const char *path);
