#include "core/base/config.h"
#include "core/report/text.h"
#include "tests/report/fixture.h"

#include <math.h>

#define MARKUP "</td><script>\"x\"\\ | *y* \033[1m\n"

static const MspColumnSpec columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "time_us", MSP_TYPE_F64, "us" },
  { "start_ns", MSP_TYPE_I64 },
  { "is_late", MSP_TYPE_BOOL },
};

static Fixture *
write_markup (const char *formats)
{
  static const MspField evidence[] = { { MARKUP, { MSP_TYPE_TEXT, { .text = MARKUP } } } };
  Fixture *fixture = fixture_new ("en");
  const MspCell cells[] = { msp_text (MARKUP), msp_real (0.1 + 0.2), msp_int (1750000000123456789),
                            msp_bool (1),      msp_null (),          msp_real (INFINITY),
                            msp_null (),       msp_null () };

  g_ptr_array_add (fixture->outcome.tables, fixture_table (MARKUP, columns, 4, cells, 2));
  fixture_add_finding (fixture, (MspFinding){ .id = MARKUP,
                                              .severity = MSP_SEVERITY_HIGH,
                                              .title = MARKUP,
                                              .remedy = MARKUP,
                                              .evidence = evidence,
                                              .n_evidence = 1 });
  msp_diagnostics_add (fixture->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "demo.cut", MARKUP, NULL, 0);
  g_assert_true (fixture_write (fixture, formats, NULL));
  return fixture;
}

static void
test_json_keeps_values_exactly (void)
{
  Fixture *fixture = write_markup ("json");
  g_autofree char *text = fixture_read (fixture, "report.json");
  g_autoptr (JsonNode) root = json_from_string (text, NULL);
  JsonArray *findings = json_object_get_array_member (json_node_get_object (root), "findings");
  JsonObject *finding = json_array_get_object_element (findings, 0);

  g_assert_cmpstr (json_object_get_string_member (finding, "title"), ==, MARKUP);
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
  assert_contains (text, ",0.30000000000000004,1750000000123456789,true]");
  assert_contains (text, "[null,null,null,null]");
  assert_contains (text, "\"level\": \"warning\", \"kind\": \"damage\"");
  assert_lacks (text, "\033");
}

static void
test_markup_stays_text (void)
{
  Fixture *fixture = write_markup ("html,markdown");
  g_autofree char *html = fixture_read (fixture, "report.html");
  g_autofree char *markdown = fixture_read (fixture, "report.md");

  assert_contains (html, "<h3>&lt;/td&gt;&lt;script&gt;&quot;x&quot;");
  assert_contains (html, "\"title\":\"\\u003c/td>\\u003cscript>\\\"x\\\"");
  assert_lacks (html, "</td>");
  assert_lacks (html, "\033");
  assert_contains (markdown, "\\</td\\>\\<script\\>\"x\"\\\\ \\| \\*y\\*");
  assert_lacks (markdown, "<script>");
  assert_lacks (markdown, "\033");
}

static void
test_page_keeps_what_a_double_cannot (void)
{
  g_autofree char *html = fixture_read (write_markup ("html"), "report.html");

  assert_contains (html, ",0.3,\"1750000000123456789\",true],[null,\"INF\",null,null]");
}

/* Rank 0 waits in each of many steps, and rank 1 as long in every other. */
static void
test_page_keeps_the_mean_of_what_it_cuts (void)
{
  enum {
    N_ROWS = 150000
  };
  static const MspColumnSpec waits[] = { { "step", MSP_TYPE_I64 },
                                         { "rank", MSP_TYPE_I64 },
                                         { "wait_us", MSP_TYPE_F64 } };
  static const char *const names[] = { "wait_us", NULL };
  MspChart chart = { .kind = MSP_CHART_HEAT_MAP,
                     .id = "demo.waits",
                     .table = "waits",
                     .x = "rank",
                     .y = "rank",
                     .group = "step",
                     .values = names,
                     .findings = &names[1] };
  Fixture *fixture = fixture_new ("en");
  g_autofree MspCell *cells = g_new (MspCell, (gsize)N_ROWS * 3);

  for (gsize row = 0; row < N_ROWS; row++)
    {
      cells[3 * row] = msp_int ((gint64)(row / 3 * 2 + (row % 3 > 0)));
      cells[3 * row + 1] = msp_int (row % 3 == 2);
      cells[3 * row + 2] = msp_real (10);
    }
  g_ptr_array_add (fixture->outcome.tables, fixture_table ("waits", waits, 3, cells, N_ROWS));
  g_ptr_array_add (fixture->outcome.charts, &chart);
  g_assert_true (fixture_write (fixture, "html", NULL));

  g_autofree char *html = fixture_read (fixture, "report.html");

  assert_contains (html, "\"means\":[[0,0,0,null,10.0],[1,1,1,null,5.0]],\"rows\":[]");
  assert_contains (html, "\"name\":\"waits\",\"row_count\":150000");
  g_assert_cmpuint (strlen (html), <, 300000);
}

static void
test_numbers_read_back_exactly (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  char buffer[MSP_NUMBER_SIZE];

  g_assert_cmpstr (msp_number_to_text (msp_real (-0.005), buffer), ==, "-0.005");
  g_assert_cmpstr (msp_number_to_text (msp_real (3), buffer), ==, "3.0");
  g_assert_cmpstr (msp_number_to_text (msp_int (0), buffer), ==, "0");
  for (guint i = 0; i < 20000; i++)
    {
      double digits = i % 2 ? (gint32)g_rand_int (random) : g_rand_double (random);
      double value = digits / pow (10, g_rand_int_range (random, -8, 8));

      g_assert_cmpfloat (g_ascii_strtod (msp_number_to_text (msp_real (value), buffer), NULL), ==,
                         value);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/documents/json-keeps-values-exactly", test_json_keeps_values_exactly);
  g_test_add_func ("/documents/markup-stays-text", test_markup_stays_text);
  g_test_add_func ("/documents/page-keeps-what-a-double-cannot",
                   test_page_keeps_what_a_double_cannot);
  g_test_add_func ("/documents/page-keeps-the-mean-of-what-it-cuts",
                   test_page_keeps_the_mean_of_what_it_cuts);
  g_test_add_func ("/documents/numbers-read-back-exactly", test_numbers_read_back_exactly);
  return g_test_run ();
}
