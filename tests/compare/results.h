/* Looks things up in the report of the compare analyzer. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

/* The sample lives until the test ends. */
MspSample *write_job (const MspSampleOptions *options, const char *dir);

/* A scratch folder with a generated job, or with only this kernel_details.csv. */
const char *new_job (const MspSampleOptions *options);
const char *new_profile (const char *table);

/* Runs compare alone and expects success. @baseline and @setting may be NULL. */
MspTestRun *run_compare (const char *input, const char *baseline, const char *setting);

/* The finding `compare.difference`, which must name @base as its choice. */
JsonObject *difference (const MspTestRun *run, const char *base);

double evidence_number (JsonObject *finding, const char *name);

/* NaN for null. */
double number_at (JsonObject *table, int row, const char *column);

/* A cell of the row whose first column holds @name. */
double figure (const MspTestRun *run, const char *table, const char *name, const char *column);

void assert_says (JsonObject *finding, const char *member, const char *words);
