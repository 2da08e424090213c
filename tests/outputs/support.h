/* What the tests of whole outputs share. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <string.h>

#define ALL_FORMATS "json,html,xlsx,sqlite,csv,markdown"

/* Writes the job at @relative_path of a scratch folder, and returns its path. */
char *write_job (const MspSampleOptions *options, MspSampleFormat format,
                 const char *relative_path);

/* Runs a command that takes no `-o`. */
#define RUN_WITHOUT_OUTPUT(...)                                                                    \
  msp_test_run_command ((const char *const[]){ msp_test_program (), __VA_ARGS__, NULL }, NULL)

/* A file of the run as text: a workbook is unpacked, and NULs become blanks. */
char *read_output (const MspTestRun *run, const char *relative_path);

/* The same for all of its files and their names, after stdout and stderr. */
char *read_all_outputs (const MspTestRun *run);

/* A failure shows what stands around @part. */
void assert_absent (const char *text, const char *part);
#define assert_present(text, part)                                                                 \
  g_assert_cmpstr (strstr (text, part) != NULL ? (part) : (text), ==, part)
