#include "tests/fuzz/targets.h"

#include "core/readers/saved/facts.h"
#include "tests/support/support.h"

#include <stdlib.h>

static void
fuzz_saved (MspSlice input)
{
  msp_saved_validate_bytes (input.data, input.length, NULL);
}

/* Those that share a function differ in their inputs. */
/* clang-format off */
const FuzzTarget fuzz_targets[] = {
  { "json", fuzz_json },
  { "csv", fuzz_csv },
  { "text", fuzz_folder },
  { "jsonl", fuzz_folder },
  { "xlsx", fuzz_folder },
  { "database", fuzz_folder },
  { "pages", fuzz_folder },
  { "monitor", fuzz_monitor },
  { "rules", fuzz_rule_pack },
  { "saved", fuzz_saved },
  { "messages", fuzz_messages },
  { NULL, NULL },
};
/* clang-format on */

static char *scratch_dir;

static void
remove_scratch_dir (void)
{
  msp_test_remove_tree (scratch_dir);
}

const char *
fuzz_scratch_dir (void)
{
  if (scratch_dir == NULL)
    {
      scratch_dir = g_dir_make_tmp ("msprof-fuzz-XXXXXX", NULL);
      g_assert_nonnull (scratch_dir);
      atexit (remove_scratch_dir);
    }
  remove_scratch_dir ();
  g_assert_cmpint (g_mkdir_with_parents (scratch_dir, 0700), ==, 0);
  return scratch_dir;
}
