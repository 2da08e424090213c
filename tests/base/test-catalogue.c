#include "core/base/catalogue.h"
#include "core/base/error.h"
#include "tests/support/support.h"

#include <math.h>

static void
test_placeholders_are_filled (void)
{
  const struct {
    const char *pattern;
    MspCell value;
    const char *expected;
  } cases[] = {
    { "{x} calls", msp_int (-3), "-3 calls" },     { "{x}", msp_real (100), "100" },
    { "{x}", msp_real (2.50004), "2.5" },          { "{x}", msp_real (0.000012), "1.2e-05" },
    { "{x}", msp_real (INFINITY), "INF" },         { "{x:ms}", msp_real (95404.2), "95.404 ms" },
    { "{x:ms}", msp_int (2000), "2.000 ms" },      { "{x:ms}", msp_null (), "unknown" },
    { "{x:%}", msp_real (0.6412), "64.1%" },       { "{x:bytes}", msp_int (1023), "1023 B" },
    { "{x:bytes}", msp_int (3 << 29), "1.5 GiB" }, { "{x}", msp_bool (1), "yes" },
    { "{x}", msp_text ("{x} %s"), "{x} %s" },      { "{y} {{x}} {x", msp_int (1), "{y} {1} {x" },
  };
  g_autoptr (MspCatalogue) catalogue = msp_catalogue_new ("en");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text =
          msp_catalogue_fill (catalogue, cases[i].pattern, MSP_FIELDS ({ "x", cases[i].value }));

      g_assert_cmpstr (text, ==, cases[i].expected);
    }
}

static void
test_later_folders_win_and_english_fills_gaps (void)
{
  const char *dirs[] = { msp_test_scratch_dir (), msp_test_scratch_dir (), NULL };

  g_free (msp_test_write_file (dirs[0], "messages/en/a.json", "{\"a\": \"A\", \"b\": \"B\"}"));
  g_free (msp_test_write_file (dirs[0], "messages/zh/a.json", "{\"a\": \"甲\"}"));
  g_free (msp_test_write_file (dirs[1], "messages/en/s.json", "{\"a\": \"A2\", \"b\": \"B2\"}"));

  g_autoptr (MspCatalogue) catalogue = msp_catalogue_load (dirs, "zh", NULL);

  g_assert_cmpstr (msp_catalogue_lookup (catalogue, "a"), ==, "甲");
  g_assert_cmpstr (msp_catalogue_lookup (catalogue, "b"), ==, "B2");
  g_assert_null (msp_catalogue_format (catalogue, "c", NULL, 0));
}

static void
test_a_value_that_is_no_text_is_named (void)
{
  const char *dirs[] = { msp_test_scratch_dir (), NULL };
  g_autofree char *path = msp_test_write_file (dirs[0], "messages/en/a.json", "{\"a\": 1}");
  g_autoptr (GError) error = NULL;

  g_assert_null (msp_catalogue_load (dirs, "en", &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  g_assert_true (g_str_has_prefix (error->message, path));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalogue/placeholders-are-filled", test_placeholders_are_filled);
  g_test_add_func ("/catalogue/later-folders-win-and-english-fills-gaps",
                   test_later_folders_win_and_english_fills_gaps);
  g_test_add_func ("/catalogue/a-value-that-is-no-text-is-named",
                   test_a_value_that_is_no_text_is_named);
  return g_test_run ();
}
