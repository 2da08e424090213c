/* A cluster_analysis_output folder as a flat map, so that two can be compared cell by cell whatever
 * their order. Values are texts, and a null is empty. The keys look like these:
 *
 *   ClusterStepTraceTime/13|rank|0/computing              a table's row by its key columns
 *   cluster_communication.json/(0, 1)/step2/...           the way to a leaf of a JSON file */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"

typedef GHashTable Cells;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Cells, g_hash_table_unref)

/* The JSON files, CSV files and databases directly in @dir. A CSV file is a table of its name. */
Cells *cells_read (const char *dir);

/* The same for other tables, whose rows differ in the columns @keys; the list ends in NULL. */
typedef const char *const *KeyColumns;
Cells *cells_read_by (const char *dir, KeyColumns keys);

/* Those that @run wrote; it must have succeeded. */
Cells *cells_of_run (const MspTestRun *run);

/* These fail the test if there is no such cell. */
const char *cells_text (Cells *self, const char *key_format, ...) G_GNUC_PRINTF (2, 3);
double cells_number (Cells *self, const char *key_format, ...) G_GNUC_PRINTF (2, 3);

/* @pattern has `*` for any text. */
guint cells_count (Cells *self, const char *pattern);
void cells_drop (Cells *self, const char *pattern);

/* Fails the test, showing each difference, unless both have the same keys and values.
 * Numbers may differ by what rounding each time to a nanosecond can cause. */
void cells_assert_equal (Cells *actual, Cells *expected);

/* The names in the run's cluster_analysis_output, sorted and joined by spaces. */
char *list_output (const MspTestRun *run);

/* Writes the job under a scratch folder as @name, and returns that path, which the test owns. */
const char *write_sample (const MspSample *sample, MspSampleFormat format, const char *name);
