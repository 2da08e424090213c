/* msprof-analyze's files: tables of cluster_analysis.db, or a workbook for each table and rank. */
#pragma once

#include <msprof/lib/emit.h>
#include <msprof/lib/memory.h>

#include <stdbool.h>

extern const MspOption export_type_option;

/* A column's name is that in the database, and its header that in the workbook. */
typedef struct {
  const char *table;
  const char *workbook; /* its path up to the rank */
  const MspColumnSpec *columns;
  size_t n_columns;
  size_t n_database_only; /* the last columns, which workbooks lack */
  size_t rank_column;     /* in a partial, map leaves it null for reduce to fill */
} FileLayout;

/* Start from `{ run }`. */
typedef struct {
  MspRun *run;
  MSP_VEC (const char *) tables;
} Files;

bool files_are_wanted (MspRun *run);

/* Fails the analyzer if `export_type` is misspelt. */
MspStatus files_check_option (MspRun *run);

/* What files call each profile: its rank, or failing that a number that sets it apart. */
int32_t *file_ranks (MspRun *run);

/* In map: a table that files_add_partials () will write. */
MspTableWriter *files_new_partial (MspRun *run, const FileLayout *layout);

/* In reduce. The first makes one database table of all ranks, the second one for each rank. */
void files_add_partials (Files *self, const FileLayout *layout);
MspTableWriter *files_add_rank_table (Files *self, const FileLayout *layout, int32_t rank);
void files_finish (Files *self);

/* @value to so many decimals. */
double rounded (double value, int decimals);
