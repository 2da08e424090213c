/* The part of matching_find () that estimates the clocks from the meetings found so far. */
#pragma once

#include "matching.h"

Clock *clocks_estimate (const Matching *matching);
