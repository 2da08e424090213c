#include "core/base/string-pool.h"

#define N_TEXTS 20000

static void
test_ids_are_dense_and_survive_growth (void)
{
  g_autoptr (MspStringPool) pool = msp_string_pool_new ();
  MspTextId first = msp_string_pool_view (pool).count;

  for (guint i = 0; i < 2 * N_TEXTS; i++)
    {
      g_autofree char *text = g_strdup_printf ("kernel_%u", i % N_TEXTS);
      MspTextId id = msp_string_pool_add_string (pool, text);
      MspStrings view = msp_string_pool_view (pool);

      g_assert_cmpuint (id, ==, first + i % N_TEXTS);
      g_assert_cmpstr (msp_string (&view, id), ==, text);
    }
  g_assert_cmpuint (msp_string_pool_find (pool, "kernel_7"), ==, first + 7);
  g_assert_cmpuint (msp_string_pool_find (pool, "kernel_"), ==, MSP_NULL_TEXT);
}

static void
test_empty_is_not_null (void)
{
  g_autoptr (MspStringPool) pool = msp_string_pool_new ();

  g_assert_cmpuint (msp_string_pool_add_string (pool, NULL), ==, MSP_NULL_TEXT);
  g_assert_cmpuint (msp_string_pool_add_string (pool, ""), !=, MSP_NULL_TEXT);
}

static void
test_invalid_text_is_repaired (void)
{
  g_autoptr (MspStringPool) pool = msp_string_pool_new ();
  MspTextId with_bad_byte = msp_string_pool_add (pool, "a\xffz and more", 3);
  MspTextId with_nul = msp_string_pool_add (pool, "a\0z", 3);

  g_assert_cmpstr (msp_string_pool_get (pool, with_bad_byte), ==, "a\ufffdz");
  g_assert_cmpuint (with_nul, ==, with_bad_byte);
  g_assert_cmpuint (msp_string_pool_repair_count (pool), ==, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/string-pool/ids-are-dense-and-survive-growth",
                   test_ids_are_dense_and_survive_growth);
  g_test_add_func ("/string-pool/empty-is-not-null", test_empty_is_not_null);
  g_test_add_func ("/string-pool/invalid-text-is-repaired", test_invalid_text_is_repaired);
  return g_test_run ();
}
