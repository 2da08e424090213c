/* Generated jobs for the recipes, and their results as the cells of output-cells.h. */
#pragma once

#include "tests/cluster/output-cells.h"
#include "tests/support/support.h"

#define OUTPUT_FOLDER "cluster_analysis_output"

/* `RUN_RECIPE ("free_analysis", job, "--top_num", "3")` */
#define RUN_RECIPE(name, ...) msp_test_run ("cluster", "-m", (name), "-d", __VA_ARGS__, NULL)
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Of one layer, to be quick. */
MspSampleOptions small_job (int ranks);

/* Simulates the job and writes it; the test owns the path. */
const char *write_job (MspSampleOptions options, MspSampleFormat format);

/* Runs @sql on the profiler's database of @rank in the folder @job. */
void edit_rank (const char *job, int rank, const char *sql);

/* What @run wrote in @subfolder of the output folder, "" for the database. Frees @run, which must
 * have succeeded. */
Cells *take_cells (MspTestRun *run, const char *subfolder, KeyColumns keys);

/* Frees @run, which must have exited with 3, said @advice and written nothing. */
void assert_lacks (MspTestRun *run, const char *advice);
