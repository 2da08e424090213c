/* The databases of Ascend's profilers. */
#pragma once

#include "core/readers/database.h"

/* Events: the frameworks' profiler databases, msprof's and msMonitor's. */
extern const MspDatabaseKind msp_ascend_profiler_database;

/* Figures derived from them: analysis.db and communication_analyzer.db. */
extern const MspDatabaseKind msp_ascend_analysis_database;
