#pragma once

#include <msprof/plugin.h>

/* `compare-files`: msprof-analyze's workbook, for the pair of profiles that `compare` picks.
 * It is an analyzer of its own so that other runs need not read the tables that only it uses. */
extern const MspAnalyzer workbook_analyzer;
