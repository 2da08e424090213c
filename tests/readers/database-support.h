/* Makes the databases that tests read. */
#pragma once

#include "tests/readers/load-support.h"

#include <sqlite3.h>

/* The least that makes a profile: its names, and tables of tasks that are still empty. */
#define MSP_TEST_ASCEND_SCHEMA                                                                     \
  "CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value);"                                       \
  "INSERT INTO STRING_IDS VALUES (1, 'Add'), (2, 'AI_CORE');"                                      \
  "CREATE TABLE COMPUTE_TASK_INFO (globalTaskId, name);"                                           \
  "CREATE TABLE TASK (startNs, endNs, globalTaskId, deviceId DEFAULT 0, taskType DEFAULT 2,"       \
  " connectionId, streamId, taskId, contextId);"

/* Runs @sql on the database at @relative_path under @dir, making it and its folders as needed. */
sqlite3 *msp_test_open_database (const char *dir, const char *relative_path, const char *sql);

/* The same, closed. Returns its path. */
char *msp_test_make_database (const char *dir, const char *relative_path, const char *sql);
