/* Whether a kernel's shapes suit the tiles that the cube works in. A shape that cannot be read
 * passes for aligned. */
#pragma once

#include "check.h"
#include "device.h"

bool matmul_is_misaligned (Check *check, const KernelGroup *group);
bool attention_is_misaligned (Check *check, const KernelGroup *group);
