/* Makes small profiles of models, and reads what the analyzers say about them.
 * Whatever is returned belongs to the test, and lasts until it ends. */
#pragma once

#include "tests/support/run.h"
#include "tests/support/support.h"

#define SCENE_DEPTH 8

/* A Kineto trace, written one call after the other. */
typedef struct {
  GString *events;
  gint64 now_us;
  const char *kernel_name; /* of the kernels to come; NULL means `work` */
  int correlation;
  int depth;
  char *open_names[SCENE_DEPTH];
  gint64 open_us[SCENE_DEPTH];
} Scene;

/* Opens a module, or a step if the name is `ProfilerStep#N`. */
void scene_enter (Scene *self, const char *name_format, ...) G_GNUC_PRINTF (2, 3);
void scene_leave (Scene *self);

/* An operator with one kernel. @dims is JSON such as `[[2, 3], [3, 4]]`, or NULL. */
void scene_operator (Scene *self, const char *name, const char *dims, int kernel_us);

/* A module of that name around one matmul. */
void scene_linear (Scene *self, const char *name, const char *dims, int kernel_us);

/* Returns the trace's path, and leaves the scene empty. */
const char *scene_write (Scene *self, const char *chip);

/* A generated job of one rank in a database, whose path goes to @database. */
const char *write_database_job (int layers, const char **database);

/* Adds mstx ranges from a query of `startNs, endNs, globalTid, text`. */
void add_ranges (const char *database, const char *domain, const char *query);

/* The rows of the last statement, with cells joined by `|` and rows by line feeds. */
const char *run_sql (const char *database, const char *sql);

/* The same for the cluster_analysis.db of a run, which must have succeeded. */
const char *query_output (const MspTestRun *run, const char *sql);

/* A figure of the table's first row whose first column is @name; NaN for null. */
double figure (JsonObject *table, const char *name, const char *column);

void assert_contains (const char *text, const char *part);
