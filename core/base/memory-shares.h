/* How --memory-budget is divided, as divisors. What is left is for work in progress: the profiles
 * being read, the workers, and the report. */
#pragma once

enum {
  MSP_BUDGET_PER_BLOCKS = 2,
  MSP_BUDGET_PER_RESULTS = 16,
  MSP_BUDGET_PER_WORKERS = 8, /* while they use more than this, no further one starts */
};
