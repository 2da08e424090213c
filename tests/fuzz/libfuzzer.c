/* libFuzzer's way in. MSPROF_FUZZ_TARGET names the target. */
#include "tests/fuzz/targets.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size_bytes);

static const FuzzTarget *
choose_target (void)
{
  const FuzzTarget *target = fuzz_targets;

  while (target->name != NULL && g_strcmp0 (target->name, g_getenv ("MSPROF_FUZZ_TARGET")) != 0)
    target++;
  if (target->name == NULL)
    g_error ("MSPROF_FUZZ_TARGET names no target of tests/fuzz/targets.c");
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  return target;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size_bytes)
{
  static const FuzzTarget *target;

  if (target == NULL)
    target = choose_target ();
  target->run ((MspSlice){ (const char *)data, size_bytes });
  return 0;
}
