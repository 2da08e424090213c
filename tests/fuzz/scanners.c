/* The JSON scanner and the CSV reader. Beyond not crashing, each must read the same whatever the
 * pieces in which its input arrives. */
#include "tests/fuzz/targets.h"
#include "tests/parse/harness.h"

/* Low enough for a small input to pass. */
static MspLimits
tight_limits (void)
{
  MspLimits limits = MSP_DEFAULT_LIMITS;

  limits.json_depth = 40;
  return limits;
}

static GInputStream *
stream_in_pieces (MspSlice input)
{
  return test_stream_new (input, 1 + input.length % 7, 1 + input.length % 61, NULL);
}

void
fuzz_json (MspSlice input)
{
  MspLimits limits = tight_limits ();

  for (guint levels = 0; levels < 3; levels++)
    {
      g_autoptr (GInputStream) whole = test_stream_new_whole (input);
      g_autoptr (GInputStream) pieces = stream_in_pieces (input);
      g_autofree char *read_whole = test_read_json (whole, levels, &limits);
      g_autofree char *read_in_pieces = test_read_json (pieces, levels, &limits);

      g_assert_cmpstr (read_whole, ==, read_in_pieces);
    }
}

void
fuzz_csv (MspSlice input)
{
  MspLimits limits = tight_limits ();
  g_autoptr (GInputStream) whole = test_stream_new_whole (input);
  g_autoptr (GInputStream) pieces = stream_in_pieces (input);
  g_autofree char *read_whole = test_read_csv (whole, &limits);
  g_autofree char *read_in_pieces = test_read_csv (pieces, &limits);

  g_assert_cmpstr (read_whole, ==, read_in_pieces);
}
