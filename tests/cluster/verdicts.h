/* Running the analysis on a simulated job, and reading its verdict. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"

/* Writes the job into a scratch folder and runs @plugins on it. */
MspTestRun *analyze_sample (const MspSample *sample, MspSampleFormat format, const char *plugins);

/* The finding at @position in the report's order, or NULL. */
JsonObject *finding_at (const MspTestRun *run, guint position);

/* "" if the finding has no such text. */
const char *evidence_text (JsonObject *finding, const char *name);
double evidence_number (JsonObject *finding, const char *name);
double recoverable_us (JsonObject *finding);

/* The sum of @column over the rows of a `cluster` table with that rank, and with that
 * `peer_rank` unless @peer is negative. */
double sum_rows (const MspTestRun *run, const char *table, const char *column, int rank, int peer);
