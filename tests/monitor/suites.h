/* The parts of test-monitor, and what they share. */
#pragma once

#include "tests/monitor/fake-job.h"

void add_pile_tests (void);
void add_window_tests (void);
void add_source_tests (void);
void add_finding_tests (void);
void add_command_tests (void);

/* Two ranks with steps of about a second. */
MspFakeJob small_job (void);

/* The next @step_count steps, as a GString for each rank. */
GPtrArray *run_job (MspFakeJob *job, guint step_count);

/* Appends to the file that msMonitor would write as its @serial one. Returns the path. */
char *append_to_file (const char *dir, guint rank, guint serial, const char *text, gsize length);

/* A new folder with a file for each rank. */
const char *write_files (const GPtrArray *texts);
