/* How Ascend's files know a communication group. */
#ifndef MSPROF_LIB_GROUP_HASH_H
#define MSPROF_LIB_GROUP_HASH_H

#include <stdint.h>

/* The hash of a group's id string. Its last three digits are in the names of its operations. */
static inline uint64_t
msp_hash_group_name (const char *name)
{
  uint32_t high = 0;
  uint32_t low = 0;

  for (const unsigned char *byte = (const unsigned char *)name; *byte != '\0'; byte++)
    {
      high = high * 29 + *byte;
      low = low * 131 + *byte;
    }
  return (uint64_t)high << 32 | low;
}

#endif
