/* The release of CANN that a profile was taken with. */
#pragma once

#include "study.h"

/* The option `cann_version`, else what the profile records, else `assumed_cann_version`. */
const char *cann_version_of (const Study *study);

/* Orders releases as strcmp () does texts: 7.0.0 < 8.0.RC1 < 8.0.RC3 < 8.0.0 < 8.1.RC1. */
int cann_version_compare (const char *a, const char *b);
