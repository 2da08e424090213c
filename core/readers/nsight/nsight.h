/* SQLite exports of NVIDIA Nsight Systems. */
#pragma once

#include "core/readers/database.h"

extern const MspDatabaseKind msp_nsight_database;

/* The reports that they are exported from, which only get the command that does it. */
extern const MspReader msp_nsight_report_reader;
