/* Compiled as C99, C11 and C++17. It holds the constants, which abidiff does not see. */
#include <msprof/monitor.h>

typedef char StatusesAreKept[MSPMON_OK == 0 && MSPMON_ERROR_ARGUMENT == 1 && MSPMON_ERROR_STATE == 2
                                     && MSPMON_ERROR_DEVICE == 3 && MSPMON_ERROR_SYSTEM == 4
                                 ? 1
                                 : -1];
typedef char KindsAreKept[MSPMON_KIND_MARKER == 1 && MSPMON_KIND_KERNEL == 2
                                  && MSPMON_KIND_COMMUNICATION == 4 && MSPMON_KIND_API == 8
                                  && MSPMON_KIND_ACL_API == 16 && MSPMON_KIND_NODE_API == 32
                                  && MSPMON_KIND_RUNTIME_API == 64
                              ? 1
                              : -1];

int
main (void)
{
  return mspmon_stop ();
}
