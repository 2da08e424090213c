#include "core/base/config.h"
#include "core/base/error.h"
#include "tests/support/support.h"

static void
assert_config (const MspConfig *config, const char *expected_json)
{
  g_autofree char *json = json_to_string (msp_config_root (config), FALSE);

  g_assert_cmpstr (g_strdelimit (json, "\"", '\''), ==, expected_json);
}

static void
test_layers_merge_deeply (void)
{
  const char *dirs[] = { msp_test_scratch_dir (), "/no/such/folder", msp_test_scratch_dir (),
                         NULL };
  g_autofree char *file = msp_test_write_file (
      msp_test_scratch_dir (), "c.json", "\xef\xbb\xbf{\"s\": {\"o\": {\"c\": 30}}, \"t\": {}}");

  g_free (msp_test_write_file (dirs[0], "s.json",
                               "{\"list\": [1, 2], \"o\": {\"a\": 1, \"b\": 2, \"c\": 3}}"));
  g_free (msp_test_write_file (dirs[2], "s.json", "{\"list\": [9], \"o\": {\"b\": 20, \"c\": 0}}"));

  g_autoptr (MspConfig) config = msp_config_load (dirs, file, NULL);

  assert_config (config, "{'s':{'list':[9],'o':{'a':1,'b':20,'c':30}},'t':{}}");
  g_assert_nonnull (msp_config_section (config, "t"));
  g_assert_null (msp_config_section (config, "u"));
}

static void
test_errors_name_the_file_and_the_place (void)
{
  static const char *const cases[][2] = {
    { "{\n\"s\": {\n\"a\" 1}}", ":3:" },
    { "[1]", ": expected a JSON object" },
    { "", ": expected a JSON object" },
    { "{\"jobs\": 2}", ": 'jobs' is not an object" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *file = msp_test_write_file (msp_test_scratch_dir (), "c.json", cases[i][0]);
      g_autofree char *expected = g_strconcat (file, cases[i][1], NULL);
      g_autoptr (GError) error = NULL;

      g_assert_null (msp_config_load ((const char *[]){ NULL }, file, &error));
      g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
      g_assert_true (g_str_has_prefix (error->message, expected));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/config/layers-merge-deeply", test_layers_merge_deeply);
  g_test_add_func ("/config/errors-name-the-file-and-the-place",
                   test_errors_name_the_file_and_the_place);
  return g_test_run ();
}
