/* Generated jobs, and SQL on what goes into a recipe and what comes out. */
#pragma once

#include "tests/recipes/support.h"

/* Writes the job under a scratch folder as @name; the test owns the path. */
const char *write_job_as (MspSampleOptions options, MspSampleFormat format, const char *name);

/* The one `.db` file under @dir, other than analysis.db, whose path fits the glob @pattern. */
char *find_database (const char *dir, const char *pattern);

/* The cells of all rows, joined by `|` and lines; null is empty. The test owns the text. */
const char *ask (const char *database, const char *sql_format, ...) G_GNUC_PRINTF (2, 3);

/* The same on the run's cluster_analysis.db. */
const char *ask_results (const MspTestRun *run, const char *sql);

#define assert_has(text, part)                                                                     \
  g_assert_cmpstr (strstr ((text), (part)) != NULL ? (part) : (text), ==, (part))
