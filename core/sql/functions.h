/* Aggregates that questions about a profile need and SQLite lacks. */
#pragma once

#include <sqlite3.h>

/* Adds `median (x)` and `union_ns (start_ns, dur_ns)`. Returns SQLite's status. */
int msp_sql_add_functions (sqlite3 *db);
