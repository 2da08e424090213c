/* Built twice: as a library, and as a plugin that needs it and is not told where it lies. */
#include <msprof/plugin.h>

MSP_EXPORT int acme_answer (void);

#ifdef AS_LIBRARY
int
acme_answer (void)
{
  return 1;
}
#else
MSP_EXPORT int (*const acme_use) (void) = acme_answer;
#endif
