/* The two accounts of time: the table `ledger` divides each step's time, and the table `summary`
 * divides the device span as the profiler's own step table does. */
#pragma once

#include "families.h"

/* A row for each row of `steps`, from which ledger.h makes the report's table. */
#define OWN_LEDGER_TABLE "own_ledger"
extern const MspColumnSpec ledger_columns[];
extern const size_t ledger_column_count;

/* A figure is null where the profile does not tell. */
typedef struct {
  int64_t total_ns;
  int64_t compute_ns;
  int64_t family_ns[FAMILY_COUNT];
  int64_t communication_ns; /* uncovered */
  int64_t wait_ns;
  int64_t copy_ns;
  int64_t idle_ns; /* in the summary, free time, which includes copies */
} Account;

/* Each emits its table, and returns the account of the whole capture. */
Account accounts_emit_ledger (const Study *study, const Families *families);
Account accounts_emit_summary (const Study *study, const Families *families);
