#include "fake-run.h"

static void
test_index_numbers_keys_as_first_seen (void)
{
  MspRun *run = fake_run_new ();
  GRand *random = seeded_random_new ();
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  MspIndex index = { 0 };

  for (int round = 0; round < 20000; round++)
    {
      char *key = msp_format (run, "%*d", g_rand_int_range (random, 0, 20),
                              g_rand_int_range (random, 0, 300));
      gpointer held = NULL;
      bool is_known = g_hash_table_lookup_extended (numbers, key, NULL, &held);
      size_t expected = is_known ? GPOINTER_TO_SIZE (held) : g_hash_table_size (numbers);

      g_assert_cmpuint (msp_index_find_text (&index, key), ==, is_known ? expected : MSP_NOT_FOUND);
      g_assert_cmpuint (msp_index_add_text (run, &index, key), ==, expected);
      g_hash_table_insert (numbers, key, GSIZE_TO_POINTER (expected));
    }
  g_assert_cmpuint (index.keys.count, ==, g_hash_table_size (numbers));
}

static void
test_index_copies_keys_and_minds_their_size (void)
{
  MspRun *run = fake_run_new ();
  MspIndex index = { 0 };
  char key[3] = { 0 };

  for (size_t size = 0; size <= sizeof key; size++)
    g_assert_cmpuint (msp_index_add (run, &index, key, size), ==, size);

  key[0] = 1;
  g_assert_cmpuint (msp_index_find (&index, key, 2), ==, MSP_NOT_FOUND);
  g_assert_cmpuint (msp_index_find (&index, "\0", 2), ==, 2);
}

typedef struct {
  int value;
  int position;
} Item;

static int
compare_values (const void *a, const void *b)
{
  return MSP_COMPARE (((const Item *)a)->value, ((const Item *)b)->value);
}

static void
test_sort_is_stable (void)
{
  MspRun *run = fake_run_new ();
  GRand *random = seeded_random_new ();

  for (int count = 0; count < 200; count++)
    {
      MSP_VEC (Item) items = { 0 };
      g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (Item));

      for (int i = 0; i < count; i++)
        MSP_PUSH (run, &items, (Item){ g_rand_int_range (random, 0, 8), i });
      g_array_append_vals (expected, items.items, (guint)count);
      g_array_sort (expected, compare_values); /* stable too */

      msp_sort (run, items.items, items.count, sizeof (Item), compare_values);
      g_assert_cmpmem (items.items, items.count * sizeof (Item), expected->data,
                       expected->len * sizeof (Item));
    }
}

static void
test_memory_is_zeroed_and_never_null (void)
{
  MspRun *run = fake_run_new ();
  static const char zeros[64];

  msp_free (run, memset (msp_alloc (run, sizeof zeros, 1), 1, sizeof zeros));
  const char *reused = msp_alloc (run, sizeof zeros, 1);

  g_assert_cmpmem (reused, sizeof zeros, zeros, sizeof zeros);
  g_assert_nonnull (MSP_NEW (run, int, 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/index/numbers-keys-as-first-seen", test_index_numbers_keys_as_first_seen);
  g_test_add_func ("/index/copies-keys-and-minds-their-size",
                   test_index_copies_keys_and_minds_their_size);
  g_test_add_func ("/memory/sort-is-stable", test_sort_is_stable);
  g_test_add_func ("/memory/is-zeroed-and-never-null", test_memory_is_zeroed_and_never_null);
  return g_test_run ();
}
