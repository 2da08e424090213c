#include "core/base/diagnostics.h"

static void
test_order_is_by_file_then_code (void)
{
  g_autoptr (MspDiagnostics) all = msp_diagnostics_new ();
  g_autoptr (MspDiagnostics) other = msp_diagnostics_new ();
  g_autoptr (GString) order = g_string_new (NULL);

  msp_diagnostics_add (all, MSP_DIAGNOSTIC_DAMAGE, "3", "b", NULL, 0);
  msp_diagnostics_add (all, MSP_DIAGNOSTIC_INFO, "2", "a", NULL, 0);
  msp_diagnostics_add (other, MSP_DIAGNOSTIC_DAMAGE, "1", "a", NULL, 0);
  msp_diagnostics_add (other, MSP_DIAGNOSTIC_WARNING, "9", NULL, NULL, 0);
  msp_diagnostics_take (all, other);

  const GPtrArray *items = msp_diagnostics_list (all);

  for (guint i = 0; i < items->len; i++)
    g_string_append (order, ((const MspDiagnostic *)items->pdata[i])->code);
  g_assert_cmpstr (order->str, ==, "9123");
  g_assert_cmpuint (msp_diagnostics_count (all, MSP_DIAGNOSTIC_DAMAGE), ==, 2);
  g_assert_cmpuint (msp_diagnostics_list (other)->len, ==, 0);
}

static void
test_texts_are_copied_and_repaired (void)
{
  g_autoptr (MspDiagnostics) all = msp_diagnostics_new ();
  char name[] = "a\xff";

  msp_diagnostics_add (all, MSP_DIAGNOSTIC_INFO, "c", name, MSP_FIELDS ({ "n", msp_text (name) }));
  name[0] = 'z';
  g_assert_cmpstr (msp_diagnostics_find (all, "c")->file, ==, "a\ufffd");
  g_assert_cmpstr (msp_diagnostics_find (all, "c")->fields[0].value.as.text, ==, "a\ufffd");
  g_assert_null (msp_diagnostics_find (all, "d"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diagnostics/order-is-by-file-then-code", test_order_is_by_file_then_code);
  g_test_add_func ("/diagnostics/texts-are-copied-and-repaired",
                   test_texts_are_copied_and_repaired);
  return g_test_run ();
}
