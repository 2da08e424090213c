/* Which fragments make up a profile, so that data present twice counts once. */
#pragma once

#include "core/readers/reader.h"

/* Of the fragments of one device, those to join, in the order in which to join them. The first
 * has the profile's format. Empty if none of them holds data. */
GPtrArray *msp_choose_fragments (const GPtrArray *fragments);
