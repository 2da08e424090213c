/* The report's tables `waits`, `operations` and `clocks`. */
#pragma once

#include "peer-waits.h"

/* One rank's waiting for one peer over all steps. */
typedef struct {
  int32_t node;
  Absentee peer; /* present or not */
  int64_t wait_ns;
} WaitTotal;

typedef MSP_VEC (WaitTotal) WaitTotals;

WaitTotals waits_report (const Inquiry *inquiry, const PeerWaits *named);
