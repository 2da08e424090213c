#pragma once

#include "check.h"

/* For each group of kernels, whether aicore-cube, aicore-fa or aicore-vector judges it. */
const bool *headroom_claims (Check *check);
