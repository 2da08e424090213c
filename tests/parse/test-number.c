#include "core/parse/number.h"

#include <math.h>

#define NONE MSP_NULL_I64

static void
test_scaled (void)
{
  static const struct {
    const char *text;
    int exponent;
    gint64 expected;
  } cases[] = {
    { "1736412474730135.222", 3, 1736412474730135222 },
    { " 1736412474730135.2\t", 3, 1736412474730135200 },
    { "30.940625", 3, 30941 },
    { "0.0005", 3, 1 },
    { "-0.0005", 3, -1 },
    { "0.00049", 3, 0 },
    { "1.5e-3", 6, 1500 },
    { "1.69512E+15", 3, 1695120000000000000 },
    { "+.5", 3, 500 },
    { "5.", 3, 5000 },
    { "1500", -3, 2 },
    { "000000000000000000000012", 3, 12000 },
    { "9223372036854775.807", 3, G_MAXINT64 },
    { "9223372036854775.8075", 3, NONE },
    { "18446744073709551617", 0, NONE },
    { "1e99999999999999999999", 0, NONE },
    { "0e99999999999999999999", 0, 0 },
    { "1e-99999999999999999999", 0, 0 },
    { "", 3, NONE },
    { "-", 3, NONE },
    { ".", 3, NONE },
    { "1e", 3, NONE },
    { "1.2.3", 3, NONE },
    { "1,5", 3, NONE },
    { "1 5", 3, NONE },
    { "1234567:", 3, NONE },
    { "1234567/", 3, NONE },
    { "N/A", 3, NONE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpint (msp_parse_scaled (msp_slice (cases[i].text), cases[i].exponent), ==,
                     cases[i].expected);
}

static void
test_integer (void)
{
  g_assert_cmpint (msp_parse_integer (msp_slice ("4294967295")), ==, 4294967295);
  g_assert_cmpint (msp_parse_integer (msp_slice ("-2.0")), ==, -2);
  g_assert_cmpint (msp_parse_integer (msp_slice ("1.25e2")), ==, 125);
  g_assert_cmpint (msp_parse_integer (msp_slice ("2.5")), ==, NONE);
  g_assert_cmpint (msp_parse_integer (msp_slice ("5e-9")), ==, NONE);
  g_assert_cmpint (msp_parse_integer (msp_slice ("40039815441385783295")), ==, NONE);
  g_assert_cmpint (msp_parse_integer ((MspSlice){ "1234", 2 }), ==, 12);
  g_assert_cmpint (msp_parse_integer ((MspSlice){ NULL, 0 }), ==, NONE);
}

static void
test_what_is_not_real (void)
{
  static const char *const texts[] = { "", "inf", "nan", "0x10", "1e999", "1,5", "N/A" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    g_assert_true (isnan (msp_parse_real (msp_slice (texts[i]))));
}

static void
test_rounded (void)
{
  g_assert_true (msp_number_is_rounded (msp_slice ("1.69512E+15")));
  g_assert_false (msp_number_is_rounded (msp_slice ("1.736412474730135E+15")));
  g_assert_false (msp_number_is_rounded (msp_slice ("1000")));
}

static void
test_random_stamps_come_back (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 50000; i++)
    {
      guint64 bits = (guint64)g_rand_int (rand) << 32 | g_rand_int (rand);
      gint64 ns = (gint64)(bits >> g_rand_int_range (rand, 1, 64));
      g_autofree char *text =
          g_strdup_printf ("-%" G_GINT64_FORMAT ".%03d", ns / 1000, (int)(ns % 1000));

      g_assert_cmpint (msp_parse_us_as_ns (msp_slice (text + 1)), ==, ns);
      g_assert_cmpint (msp_parse_us_as_ns (msp_slice (text)), ==, -ns);
      g_assert_cmpfloat (msp_parse_real (msp_slice (text)), ==, g_ascii_strtod (text, NULL));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/number/scaled", test_scaled);
  g_test_add_func ("/number/integer", test_integer);
  g_test_add_func ("/number/what-is-not-real", test_what_is_not_real);
  g_test_add_func ("/number/rounded", test_rounded);
  g_test_add_func ("/number/random-stamps-come-back", test_random_stamps_come_back);
  return g_test_run ();
}
