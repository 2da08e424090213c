/* The parts of the analyzer module_statistic. */
#pragma once

#include "layers.h"

/* Columns of the table `folds`, which map hands to reduce. Figures are for one step. The first row
 * is the work outside the modules. */
enum {
  FOLD_PARENT,
  FOLD_NAME,
  FOLD_CLASS,
  FOLD_LAYERS,
  FOLD_CALLS,
  FOLD_SELF_US, /* a column for each TimeKind */
  FOLD_COLUMNS = FOLD_SELF_US + TIME_KINDS,
};

/* Those of the table `work`. */
enum {
  WORK_FOLD,
  WORK_KIND,
  WORK_OPERATOR,
  WORK_KERNEL,
  WORK_CALLS,
  WORK_US,
  WORK_COLUMNS,
};

/* In map. */
void write_partials (const Layers *layers);
void report_outliers (const Layers *layers);

/* In reduce. */
void report_tree (MspRun *run);
