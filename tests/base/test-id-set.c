#include "core/base/error.h"
#include "core/base/id-set.h"

static void
test_spelling_reads_back (void)
{
  static const gint32 ids[] = { 0, 1, 3, 8, 9, 10, 11, 13 };
  g_autofree char *text = msp_ids_to_text (ids, G_N_ELEMENTS (ids));
  g_autoptr (MspIdSet) set = msp_id_set_parse (text, NULL);
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (gint32));

  g_assert_cmpstr (text, ==, "0,1,3,8-11,13");
  for (gint32 id = -1; id < 20; id++)
    if (msp_id_set_contains (set, id))
      g_array_append_val (members, id);
  g_assert_cmpmem (members->data, members->len * sizeof (gint32), ids, sizeof ids);
  g_assert_true (msp_id_set_contains (NULL, 7));
}

static void
test_wrong_lists_are_refused (void)
{
  static const char *const lists[] = { "", "1,", "a", "-1", "3-1", "1-", "1-2-3", "4294967296" };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (msp_id_set_parse (lists[i], &error));
      g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/id-set/spelling-reads-back", test_spelling_reads_back);
  g_test_add_func ("/id-set/wrong-lists-are-refused", test_wrong_lists_are_refused);
  return g_test_run ();
}
