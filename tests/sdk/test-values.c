/* Statistics, text and settings. */
#include "fake-run.h"

#include <fnmatch.h>
#include <math.h>

static void
test_tally_passes_over_nulls (void)
{
  MspTally tally = { 0 };

  msp_tally_add (&tally, MSP_NULL_I64);
  msp_tally_add (&tally, 7);
  msp_tally_add (&tally, 3);
  msp_tally_add (&tally, 5);
  g_assert_cmpint (tally.count, ==, 3);
  g_assert_cmpint (tally.total_ns, ==, 15);
  g_assert_cmpint (tally.min_ns, ==, 3);
  g_assert_cmpint (tally.max_ns, ==, 7);
}

static void
test_tally_stops_at_the_ends_of_its_range (void)
{
  MspTally rising = { 0 };
  MspTally falling = { 0 };

  for (int i = 0; i < 4; i++)
    {
      msp_tally_add (&rising, INT64_C (1) << 62);
      msp_tally_add (&falling, -(INT64_C (1) << 62));
      g_assert_cmpint (falling.total_ns, !=, MSP_NULL_I64);
    }
  g_assert_cmpint (rising.total_ns, ==, INT64_MAX);
  g_assert_cmpint (falling.total_ns, ==, -INT64_MAX);
}

static void
test_summaries_of_known_values (void)
{
  double values[] = { 9, 1, 5, 1 };

  g_assert_cmpfloat (msp_mean (values, 4), ==, 4);
  g_assert_cmpfloat_with_epsilon (msp_deviation (values, 4), sqrt (44.0 / 3), 1e-12);
  g_assert_cmpfloat (msp_quantile (values, 4, 0), ==, 1);
  g_assert_cmpfloat (msp_quantile (values, 4, 0.5), ==, 3);
  g_assert_cmpfloat (msp_quantile (values, 4, 0.75), ==, 6);
  g_assert_cmpfloat (msp_quantile (values, 4, 1), ==, 9);

  g_assert_true (isnan (msp_mean (values, 0)));
  g_assert_true (isnan (msp_deviation (values, 1)));
  g_assert_true (isnan (msp_quantile (values, 0, 0.5)));
}

static void
test_deviation_survives_a_large_offset (void)
{
  GRand *random = seeded_random_new ();
  double values[50];
  double shifted[G_N_ELEMENTS (values)];

  for (size_t count = 2; count <= G_N_ELEMENTS (values); count++)
    {
      for (size_t i = 0; i < count; i++)
        {
          values[i] = g_rand_int_range (random, 0, 1000);
          shifted[i] = values[i] + 1e12;
        }
      g_assert_cmpfloat_with_epsilon (msp_deviation (shifted, count), msp_deviation (values, count),
                                      1e-3);
    }
}

/* The neighbours of the letters, and a byte of UTF-8, must not fold. */
#define TRICKY_LETTERS "aAzZ@`[{\xc3"

static char *
random_text (GRand *random, const char *alphabet, int max_length)
{
  char *text = g_strnfill ((gsize)g_rand_int_range (random, 0, max_length + 1), ' ');

  for (char *letter = text; *letter != '\0'; letter++)
    *letter = alphabet[g_rand_int_range (random, 0, (gint32)strlen (alphabet))];
  return text;
}

static void
test_matching_agrees_with_glib (void)
{
  GRand *random = seeded_random_new ();

  for (int round = 0; round < 20000; round++)
    {
      g_autofree char *text = random_text (random, TRICKY_LETTERS, 5);
      g_autofree char *part = random_text (random, TRICKY_LETTERS, 2);
      g_autofree char *lower_text = g_ascii_strdown (text, -1);
      g_autofree char *lower_part = g_ascii_strdown (part, -1);

      g_assert_true (msp_equals (text, part) == g_str_equal (text, part));
      g_assert_true (msp_starts_with (text, part) == g_str_has_prefix (text, part));
      g_assert_true (msp_equals_nocase (text, part) == g_str_equal (lower_text, lower_part));
      g_assert_true (msp_starts_with_nocase (text, part)
                     == g_str_has_prefix (lower_text, lower_part));
      g_assert_true (msp_contains_nocase (text, part) == (strstr (lower_text, lower_part) != NULL));
    }
  g_assert_true (msp_equals (NULL, NULL));
  g_assert_false (msp_equals (NULL, ""));
}

static void
test_buffer_grows (void)
{
  MspRun *run = fake_run_new ();
  g_autoptr (GString) expected = g_string_new ("%s");
  MspBuffer buffer = { 0 };

  msp_append_item (run, &buffer, ", ", "%s");
  for (int i = 0; i < 300; i++)
    {
      msp_append_item (run, &buffer, ", ", msp_format (run, "%d", i));
      g_string_append_printf (expected, ", %d", i);
    }
  g_assert_cmpstr (buffer.text, ==, expected->str);
  g_assert_cmpuint (buffer.length, ==, expected->len);
  g_assert_cmpstr (msp_format (run, "%s", ""), ==, "");
}

static void
test_pooled_text_is_found_whole (void)
{
  static const uint32_t offsets[] = { 0, 1, 5, 8 };
  const MspStrings strings = { sizeof strings, 4, offsets, "\0abc\0ab\0" };

  g_assert_cmpuint (msp_find_text (&strings, "ab"), ==, 2);
  g_assert_cmpuint (msp_find_text (&strings, ""), ==, 3);
  g_assert_cmpuint (msp_find_text (&strings, "a"), ==, MSP_NULL_TEXT);
}

#define VALUE(kind, ...) (&(const MspValue){ sizeof (MspValue), MSP_VALUE_##kind, __VA_ARGS__ })
#define ITEMS(...)                                                                                 \
  .items = (const MspValue *const[]){ __VA_ARGS__ },                                               \
  .n_items = G_N_ELEMENTS (((const MspValue *const[]){ __VA_ARGS__ }))

static void
test_settings_are_found_by_path_and_kind (void)
{
  const MspValue *words =
      VALUE (LIST, "words", ITEMS (VALUE (NUMBER, NULL, 1), VALUE (TEXT, NULL, 0, "mul")));
  const MspValue *rule = VALUE (MAP, "rule",
                                ITEMS (VALUE (NUMBER, "limits", 9), VALUE (NUMBER, "limit", 2),
                                       VALUE (BOOL, "on", 1), VALUE (TEXT, "name", 0, "x")));
  const MspValue *root = VALUE (MAP, NULL, ITEMS (rule, words));

  g_assert_cmpfloat (msp_number_at (root, "rule.limit"), ==, 2);
  g_assert_true (msp_flag_at (root, "rule.on"));
  g_assert_cmpstr (msp_text_at (root, "rule.name"), ==, "x");

  g_assert_true (isnan (msp_number_at (root, "rule.on")));
  g_assert_false (msp_flag_at (root, "rule.limit"));
  g_assert_null (msp_text_at (root, "rule"));
  g_assert_null (msp_value_at (root, "rule.lim"));
  g_assert_null (msp_value_at (root, "words.mul"));
  g_assert_null (msp_value_at (NULL, "rule"));

  g_assert_true (msp_matches_any (words, "MatMul", msp_contains_nocase));
  g_assert_false (msp_matches_any (words, "MatMul", msp_equals));
  g_assert_false (msp_matches_any (NULL, "MatMul", msp_contains_nocase));
}

static void
test_patterns_agree_with_fnmatch (void)
{
  GRand *random = seeded_random_new ();

  for (int round = 0; round < 100000; round++)
    {
      g_autofree char *text = random_text (random, "aaAb@` ", 6);
      g_autofree char *pattern = random_text (random, round % 2 ? "aAb@**" : "aAb`**?[]", 5);
      const MspValue *patterns = VALUE (LIST, NULL, ITEMS (VALUE (TEXT, NULL, 0, pattern)));

      g_assert_true (msp_matches_pattern (patterns, text)
                     == (fnmatch (pattern, text, FNM_CASEFOLD) == 0));
    }
}

static void
test_student_limits_are_those_of_the_tables (void)
{
  g_assert_cmpfloat_with_epsilon (msp_student_limit (0.05, 1), 12.706, 1e-3);
  g_assert_cmpfloat_with_epsilon (msp_student_limit (0.05, 9), 2.262, 1e-3);
  g_assert_cmpfloat_with_epsilon (msp_student_limit (0.001, 18), 3.922, 1e-3);
  g_assert_cmpfloat_with_epsilon (msp_student_limit (0.5, 4), 0.741, 1e-3);
  g_assert_cmpfloat_with_epsilon (msp_student_limit (0.05, 100000), 1.960, 1e-3);
}

static const MspTable *
any_table (MspRun *run, G_GNUC_UNUSED const MspProfile *profile, G_GNUC_UNUSED const char *name)
{
  return (const MspTable *)run;
}

static uint64_t
two_rows (G_GNUC_UNUSED const MspTable *table)
{
  return 2;
}

static const MspStrings *
no_strings (G_GNUC_UNUSED const MspTable *table)
{
  return NULL;
}

static int
no_column (G_GNUC_UNUSED const MspTable *table, G_GNUC_UNUSED const char *name,
           G_GNUC_UNUSED MspColumn *column)
{
  return 0;
}

static void
test_columns_of_a_later_host_are_null (void)
{
  MspRun *run = fake_run_new ();
  const MspHost *usual = run->host;
  MspHost older = { .resize = usual->resize,
                    .model_table = any_table,
                    .row_count = two_rows,
                    .strings = no_strings,
                    .column = no_column };

  run->host = &older;

  MspLinkView links = msp_view_links (run, NULL);

  run->host = usual;
  g_assert_cmpint (links.step[1], ==, MSP_NULL_I32);
  g_assert_cmpint (links.comm_group[1], ==, MSP_NO_ROW);
  g_assert_cmpint (links.scope[1], ==, 0);
  g_assert_cmpint (links.name[1], ==, MSP_NULL_TEXT);
  g_assert_cmpint (links.size_bytes[1], ==, MSP_NULL_I64);
  g_assert_true (isnan (links.bandwidth_gbps[1]));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stats/tally-passes-over-nulls", test_tally_passes_over_nulls);
  g_test_add_func ("/stats/tally-stops-at-the-ends-of-its-range",
                   test_tally_stops_at_the_ends_of_its_range);
  g_test_add_func ("/stats/summaries-of-known-values", test_summaries_of_known_values);
  g_test_add_func ("/stats/deviation-survives-a-large-offset",
                   test_deviation_survives_a_large_offset);
  g_test_add_func ("/text/matching-agrees-with-glib", test_matching_agrees_with_glib);
  g_test_add_func ("/text/buffer-grows", test_buffer_grows);
  g_test_add_func ("/text/pooled-text-is-found-whole", test_pooled_text_is_found_whole);
  g_test_add_func ("/settings/are-found-by-path-and-kind",
                   test_settings_are_found_by_path_and_kind);
  g_test_add_func ("/settings/patterns-agree-with-fnmatch", test_patterns_agree_with_fnmatch);
  g_test_add_func ("/stats/student-limits-are-those-of-the-tables",
                   test_student_limits_are_those_of_the_tables);
  g_test_add_func ("/views/columns-of-a-later-host-are-null",
                   test_columns_of_a_later_host_are_null);
  return g_test_run ();
}
