/* The analyzer that writes msprof-analyze's advisor files from the others' results. */
#pragma once

#include <msprof/plugin.h>

extern const MspAnalyzer advisor_files_analyzer;
