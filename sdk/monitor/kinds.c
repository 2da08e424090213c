#include "sdk/monitor/kinds.h"

#include <string.h>

static const char *const names[MSPMON_KIND_COUNT] = {
  "Marker", "Kernel", "Communication", "API", "AclAPI", "NodeAPI", "RuntimeAPI",
};

const char *
mspmon_kind_name (MspmonKind kind)
{
  return names[__builtin_ctz (kind)];
}

MspmonKind
mspmon_kind_from_name (const char *name, size_t length)
{
  for (unsigned i = 0; i < MSPMON_KIND_COUNT; i++)
    if (strlen (names[i]) == length && memcmp (names[i], name, length) == 0)
      return 1U << i;
  return 0;
}
