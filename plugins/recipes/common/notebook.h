/* A Jupyter notebook that shows a recipe's text files. It needs only pandas and matplotlib. */
#pragma once

#include <msprof/plugin.h>

/* These become Python code, so none may come from a profile. */
typedef struct {
  const char *title;
  const char *file;
  const char *chart_label; /* column names; NULL for no chart */
  const char *chart_value;
} NotebookSection;

void export_notebook (MspRun *run, const char *path, const char *title,
                      const NotebookSection *sections, size_t count);
