#include "fake-run.h"

/* The definition, as slow as it reads. */
static void
align_naively (const uint32_t *a, int a_first, int a_end, const uint32_t *b, int b_first, int b_end,
               int32_t *partners)
{
  int best[3] = { 0 };

  for (int i = a_first; i < a_end; i++)
    for (int j = b_first; j < b_end; j++)
      {
        int length = 0;

        while (i + length < a_end && j + length < b_end && a[i + length] == b[j + length])
          length++;
        if (length > best[2])
          memcpy (best, (int[]){ i, j, length }, sizeof best);
      }
  if (best[2] == 0)
    return;
  for (int i = 0; i < best[2]; i++)
    partners[best[0] + i] = best[1] + i;
  align_naively (a, a_first, best[0], b, b_first, best[1], partners);
  align_naively (a, best[0] + best[2], a_end, b, best[1] + best[2], b_end, partners);
}

static void
test_short_sequences_follow_the_definition (void)
{
  MspRun *run = fake_run_new ();
  GRand *random = seeded_random_new ();

  for (int round = 0; round < 2000; round++)
    {
      uint32_t keys[2][40];
      int32_t expected[40];
      int counts[] = { g_rand_int_range (random, 0, 41), g_rand_int_range (random, 0, 41) };
      int alphabet = g_rand_int_range (random, 1, 7);

      for (int i = 0; i < 40; i++)
        {
          keys[0][i] = (uint32_t)g_rand_int_range (random, 0, alphabet);
          keys[1][i] = (uint32_t)g_rand_int_range (random, 0, alphabet);
          expected[i] = MSP_NO_ROW;
        }
      align_naively (keys[0], 0, counts[0], keys[1], 0, counts[1], expected);

      const int32_t *partners = msp_align (run, keys[0], counts[0], keys[1], counts[1]);
      for (int i = 0; i < counts[0]; i++)
        g_assert_cmpint (partners[i], ==, expected[i]);
    }
}

static int
count_sound_pairs (const GArray *a, const GArray *b)
{
  const uint32_t *a_keys = (const void *)a->data;
  const uint32_t *b_keys = (const void *)b->data;
  const int32_t *partners =
      msp_align (fake_run_new (), a_keys, (int32_t)a->len, b_keys, (int32_t)b->len);
  int32_t last = MSP_NO_ROW;
  int count = 0;

  for (guint i = 0; i < a->len; i++)
    if (partners[i] != MSP_NO_ROW)
      {
        g_assert_cmpint (partners[i], >, last);
        g_assert_cmpuint (a_keys[i], ==, b_keys[partners[i]]);
        last = partners[i];
        count++;
      }
  return count;
}

/* The longest run alone would pair far-apart repeats here, and leave most keys without a partner.
 */
static void
test_long_repeats_stay_in_step (void)
{
  g_autoptr (GArray) a = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GArray) b = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  GRand *random = seeded_random_new ();
  const uint32_t extra = 1000;
  int kept = 0;

  for (uint32_t i = 0; i < 200000; i++)
    {
      uint32_t key = i % 97;
      int edit = g_rand_int_range (random, 0, 400);

      g_array_append_val (a, key);
      if (edit == 0)
        g_array_append_val (b, extra);
      if (edit != 1)
        g_array_append_val (b, key);
      kept += edit != 1;
    }
  g_assert_cmpint (count_sound_pairs (a, b), ==, kept);
}

static void
test_long_sequences_without_a_common_stretch (void)
{
  g_autoptr (GArray) a = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GArray) b = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  const uint32_t extra = 1000;

  for (uint32_t i = 0; i < 20000; i++)
    {
      uint32_t key = i % 50;

      g_array_append_val (a, key);
      g_array_append_val (b, key);
      g_array_append_val (b, extra);
    }
  g_assert_cmpint (count_sound_pairs (a, b), ==, 20000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/align/short-sequences-follow-the-definition",
                   test_short_sequences_follow_the_definition);
  g_test_add_func ("/align/long-repeats-stay-in-step", test_long_repeats_stay_in_step);
  g_test_add_func ("/align/long-sequences-without-a-common-stretch",
                   test_long_sequences_without_a_common_stretch);
  return g_test_run ();
}
