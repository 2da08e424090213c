/* Reduce: the waits, and the findings that say who causes them. */
#pragma once

#include "job/matching.h"

MspStatus verdict_give (const Matching *matching);
