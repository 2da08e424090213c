/* The tables of cluster_analysis.db other than the step table, under their names there.
 * A table that would be empty is not added. */
#pragma once

#include "usage.h"

/* Where `--export_type text` puts the communication tables, within the output's folder. */
#define TIME_CSV "CommunicationTimeSum/cluster_communication_time.csv"
#define BANDWIDTH_CSV "CommunicationTimeSum/cluster_communication_bandwidth.csv"
#define MATRIX_CSV "CommMatrixSum/cluster_communication_matrix.csv"

typedef struct LazyTable LazyTable;

/* The names of the tables that were added. */
typedef struct {
  MspRun *run;
  MSP_VEC (const char *) names;
  /* If set, it takes the rows of the group, time, bandwidth and matrix tables instead. */
  void (*divert) (LazyTable *table, const MspCell *cells, size_t n_cells);
  void *divert_data;
} TableList;

/* A table that comes into being with its first row. */
struct LazyTable {
  TableList *list;
  const char *name;
  const MspColumnSpec *columns;
  size_t n_columns;
  MspTableWriter *writer;
};

#define LAZY_TABLE(list, name, columns)                                                            \
  {                                                                                                \
    (list), (name), (columns), MSP_N_ELEMENTS (columns)                                            \
  }

MspTableWriter *lazy_table_writer (LazyTable *table);

/* Adds no export if the list is empty. */
void export_tables (TableList *list, MspExportKind kind, const char *path);

void add_group_table (const Usage *usage, TableList *list);
void add_time_and_bandwidth_tables (const Usage *usage, TableList *time_list,
                                    TableList *bandwidth_list);
void add_matrix_table (const Usage *usage, TableList *list);
void add_host_tables (const Usage *usage, TableList *list);
void add_base_info_table (const Usage *usage, TableList *list);
