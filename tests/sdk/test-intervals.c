/* The oracle is a bitmap with one bit for each nanosecond. */
#include "fake-run.h"

enum {
  ROUNDS = 2000,
  END_NS = 63
};

static guint64
bits_of_span (int64_t start_ns, int64_t dur_ns)
{
  return ((G_GUINT64_CONSTANT (1) << dur_ns) - 1) << start_ns;
}

static MspIntervals
random_set (MspRun *run, GRand *random, guint64 *bits)
{
  MspIntervals set = { 0 };

  *bits = 0;
  for (int count = g_rand_int_range (random, 0, 10); count > 0; count--)
    {
      int64_t dur_ns = g_rand_int_range (random, 0, 12);
      int64_t start_ns = g_rand_int_range (random, 0, END_NS - 12);

      msp_intervals_add (run, &set, start_ns, dur_ns);
      *bits |= bits_of_span (start_ns, dur_ns);
    }
  msp_intervals_merge (&set);
  return set;
}

static void
assert_merged_set (MspIntervals set, guint64 expected)
{
  guint64 bits = 0;

  for (size_t i = 0; i < set.count; i++)
    {
      g_assert_cmpint (set.items[i].start_ns, <, set.items[i].end_ns);
      if (i > 0)
        g_assert_cmpint (set.items[i - 1].end_ns, <, set.items[i].start_ns);
      bits |= bits_of_span (set.items[i].start_ns, set.items[i].end_ns - set.items[i].start_ns);
    }
  g_assert_cmphex (bits, ==, expected);
  g_assert_cmpint (msp_intervals_length_ns (&set), ==, __builtin_popcountll (expected));
}

static void
test_set_operations_match_a_bitmap (void)
{
  MspRun *run = fake_run_new ();
  GRand *random = seeded_random_new ();

  for (int round = 0; round < ROUNDS; round++)
    {
      guint64 a_bits = 0;
      guint64 b_bits = 0;
      MspIntervals a = random_set (run, random, &a_bits);
      MspIntervals b = random_set (run, random, &b_bits);

      assert_merged_set (a, a_bits);
      assert_merged_set (msp_intervals_union (run, &a, &b), a_bits | b_bits);
      assert_merged_set (msp_intervals_intersect (run, &a, &b), a_bits & b_bits);
      assert_merged_set (msp_intervals_subtract (run, &a, &b), a_bits & ~b_bits);
      g_assert_cmpint (msp_intervals_overlap_ns (&a, &b), ==,
                       __builtin_popcountll (a_bits & b_bits));
    }
}

static void
test_queries_match_a_bitmap (void)
{
  MspRun *run = fake_run_new ();
  GRand *random = seeded_random_new ();

  for (int round = 0; round < ROUNDS; round++)
    {
      guint64 bits = 0;
      MspIntervals set = random_set (run, random, &bits);
      int start_ns = g_rand_int_range (random, 0, END_NS);
      int dur_ns = g_rand_int_range (random, 0, END_NS - start_ns);
      guint64 last_bits = bits & ~(bits >> 1);

      g_assert_cmpint (msp_intervals_cover_ns (&set, start_ns, dur_ns), ==,
                       __builtin_popcountll (bits & bits_of_span (start_ns, dur_ns)));
      g_assert_cmpuint (msp_intervals_seek (&set, start_ns), ==,
                        __builtin_popcountll (last_bits & bits_of_span (0, start_ns)));
    }
}

static void
test_null_spans_are_passed_over (void)
{
  MspRun *run = fake_run_new ();
  MspIntervals set = { 0 };

  msp_intervals_add (run, &set, MSP_NULL_I64, 5);
  msp_intervals_add (run, &set, 5, MSP_NULL_I64);
  msp_intervals_add (run, &set, 1, 2);
  msp_intervals_merge (&set);

  assert_merged_set (set, bits_of_span (1, 2));
  g_assert_cmpint (msp_intervals_cover_ns (&set, MSP_NULL_I64, INT64_MAX), ==, 0);
  g_assert_cmpint (msp_intervals_cover_ns (&set, 0, MSP_NULL_I64), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/intervals/set-operations-match-a-bitmap", test_set_operations_match_a_bitmap);
  g_test_add_func ("/intervals/queries-match-a-bitmap", test_queries_match_a_bitmap);
  g_test_add_func ("/intervals/null-spans-are-passed-over", test_null_spans_are_passed_over);
  return g_test_run ();
}
