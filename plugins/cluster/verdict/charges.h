/* Words the findings `cluster.late-rank`, and emits the table `late_ranks`. */
#pragma once

#include "late-ranks.h"

void charges_report (Trial *trial, const Charges *charges);
