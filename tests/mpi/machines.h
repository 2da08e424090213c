/* Folders that stand for machines, and jobs run on them. In the test's scratch folder, `all/prof`
 * holds a whole job, and `0/prof`, `1/prof` and so on each hold a part. So the paths in a report
 * are the same however it was made. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"

typedef enum {
  LAUNCH_SOCKETS,
  LAUNCH_MPIRUN,
} Launch;

/* Makes the scratch folder the current one. FALSE, with the test skipped, if @launch is not to be
 * had here. */
gboolean enter_scratch (Launch launch);

/* Four small ranks, of which rank 2 is late. */
MspSampleOptions job_options (void);
void write_job (const MspSampleOptions *options, MspSampleFormat format, const char *path);

/* Runs a shell command, which must succeed. */
void shell (const char *command);

/* Copies the entries of `all/prof`, in order of name, to @n_machines in turn. */
void deal_out (guint n_machines);

/* @arguments are split as by a shell. `$out` in them is a new output folder, `$here` the scratch
 * folder, `$roamer` that of the test plugin. */
MspTestRun *run_one_host (const char *arguments);
/* @dirs names each process's folder, as in `0 1` or `all all`. */
MspTestRun *run_on_machines (Launch launch, const char *dirs, const char *arguments);
/* As mpirun takes it, with `$program` for the executable. */
MspTestRun *run_launcher (Launch launch, const char *line);

/* The status, and every byte of every file. */
void assert_same_output (const MspTestRun *job, const MspTestRun *host);

/* What --verbose tells. */
typedef struct {
  guint64 total_bytes;
  guint64 n_opened;
  guint64 n_elsewhere;
} Traffic;

Traffic read_traffic (const MspTestRun *run);
