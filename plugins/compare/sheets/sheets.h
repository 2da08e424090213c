/* Each function adds its sheets to the book, unless they would have no rows. */
#pragma once

#include "trace.h"

#include <math.h>

/* Both sides' sums, by msprof-analyze's definitions. */
Figures measure_captures (const Book *book);

void add_overall_sheet (Book *book, Figures *sums);
void add_communication_sheet (Book *book, const Figures *sums);
void add_kernel_sheet (Book *book, const Figures *sums);

/* The report table `distribution`: the same in a few lines, for the terminal. */
void add_distribution (const Book *book, Figures *sums);

void add_operator_sheets (Traces *traces);
void add_memory_sheets (Traces *traces);
void add_api_sheet (Traces *traces);

/* Compute that no class accounts for. */
double unclassified_ns (Figures *sums, Side side);

static inline double
known_or_zero (double value)
{
  return isnan (value) ? 0 : value;
}
