#include "core/base/error.h"
#include "tests/parse/harness.h"

#include <math.h>

#define HEADER "Name,Time(us)\n"
#define WIDE "Name,Type,Core,Time(us)\n"
#define SEMICOLONS "Name;Time(us)\n"
#define GBK_NAME "\xbe\xd8\xd5\xf3\xb3\xcb"
#define BOM "\xef\xbb\xbf"

typedef struct {
  const char *name;
  MspSlice input;
  const char *expected;
} Case;

static const Case cases[] = {
  { "plain", BYTES (HEADER "a,1.5\nb,N/A\nc,\nd,1.234"), "2:a=1500;3:b=;4:c=;5:d=1234;" },
  { "no-header", BYTES ("x,y\n1,2\n"), "" },
  { "line-ends", BYTES ("Name,Time(us)\r\na,1\rb,2\r\nc,3\r"), "2:a=1000;3:b=2000;4:c=3000;" },
  { "quotes", BYTES (HEADER "\"\"\"3,4\"\"\",1\n\"x\r\ny\",2\n5\" disk, \"3\"\n"),
    "2:\"3,4\"=1000;3:x\r\ny=2000;5:5\" disk=3000;" },
  { "tab-after-cell", BYTES (HEADER "a,1.5\t\nb,\"2\t\"\nc,\"3\"\t\n"),
    "2:a=1500;3:b=2000;4:c=3000;" },
  { "text-cells", BYTES (HEADER "=\"a\",=\"1\"\n'=2+2,'2\n'tis,\"=\"\"3\"\"\"\n"),
    "2:a=1000;3:=2+2=2000;4:'tis=3000;" },
  { "no-break-spaces", BYTES (HEADER "\u00a0a\u00a0,1\u00a0234.5\n"), "2:a=1234500;" },
  { "tabs", BYTES ("Name\tTime(us)\na,b\t1.5\n"), "2:a,b=1500;" },
  { "pipes", BYTES ("Name|Time(us)\na|1.5\n"), "2:a=1500;" },
  { "declared-delimiter", BYTES (BOM "sep=:\nName:Time(us)\na:1\n"), "3:a=1000;" },
  { "header-spelling", BYTES ("TIME （µs）, name \n1,a\n"), "2:a=1000;" },
  { "titles-and-margins", BYTES ("# \"note\nReport,,\n\n,Name,Time(us)\n,,us\n,a,1\n,,\n \n"),
    "6:a=1000;" },
  { "joined-files", BYTES (BOM HEADER "a,1\n" BOM HEADER "b,2\n"), "2:a=1000;4:b=2000;" },
  { "totals-and-notes", BYTES (WIDE "Sum,,,1\nTotal,,,1\nBy hand,,,\n"),
    "2:Sum=1000; !csv.note-row*1@4 !csv.total-row*1@3" },
  { "padded-rows", BYTES (HEADER "a,1,\nb,2,\n"), "2:a=1000;3:b=2000;" },
  { "shifted-rows", BYTES (WIDE "a,,,1\nb,c,,2,\nd,e\n"), "2:a=1000;3:b=2000?;4:d=?;" },
  { "cut-row", BYTES (WIDE "a,,,1\nb,t"), "2:a=1000; !csv.cut-short*1@3" },
  { "cut-in-quotes", BYTES (HEADER "a,1\nb,\"x\ny"), "2:a=1000; !csv.cut-short*1@3" },
  { "trailing-nuls", BYTES (HEADER "a,1\nb,2\0\0\0"), "2:a=1000; !csv.cut-short*1@3" },
  { "quote-never-closed", BYTES (WIDE "\"a,,,1\nb,,,2\n"),
    "2:\"a=1000;3:b=2000; !csv.stray-quote*1@2" },
  { "quote-closed-by-a-later-cell", BYTES (HEADER "\"a,1\n\"b\",2\n"),
    "2:\"a=1000;3:b=2000; !csv.stray-quote*1@2" },
  { "decimal-commas", BYTES (SEMICOLONS "a;1,234\nb;1.234\nc;1.234,5\n"),
    "2:a=1234;3:b=1234000;4:c=1234500;" },
  { "quoted-decimal-commas", BYTES (HEADER "a,\"1,234\"\nb,\"0,5\"\n"), "2:a=1234;3:b=500;" },
  { "thousands-commas", BYTES (HEADER "a,\"1,234\"\nb,0.5\n"), "2:a=1234000;3:b=500;" },
  { "mark-from-another-column", BYTES ("Name;Time(us);Ratio\na;1,234;0,5\n"), "2:a=1234;" },
  { "shapes-prove-nothing", BYTES ("Name;Time(us);Input Shapes\na;1,234;32,1000\n"),
    "2:a=; !csv.ambiguous-number*1@2" },
  { "marks-at-odds", BYTES (SEMICOLONS "a;1.5\nb;1,5\nc;1.234\n"),
    "2:a=1500;3:b=1500;4:c=; !csv.ambiguous-number*1@4" },
  { "unproved-point", BYTES (SEMICOLONS "a;1.234\n"), "2:a=1234; !csv.point-assumed*1@2" },
  { "typed-numbers", BYTES (HEADER "a,１２\nb,−1\nc,3 µs\nd,1'000\n"),
    "2:a=12000;3:b=-1000;4:c=3000;5:d=1000000;" },
  { "bad-numbers", BYTES (HEADER "a,#DIV/0!\nb,3 ms\nc,1e30\nd,\"1,23,4\"\n"),
    "2:a=;3:b=;4:c=;5:d=; !csv.bad-number*4@2" },
  { "utf-8", BYTES (HEADER "é,1\n矩阵,2\nx\xff,3\n"), "2:é=1000;3:矩阵=2000;4:x\xff=3000;" },
  { "gbk", BYTES (HEADER GBK_NAME ",1\n\xc4\xa3,2\n"),
    "2:矩阵乘=1000;3:模=2000; !csv.code-page*2@2" },
  { "gbk-pipe-as-second-byte", BYTES ("Name|Time(us)\n" GBK_NAME "\x96||1\n"),
    "2:矩阵乘東=1000; !csv.code-page*1@2" },
  { "windows-1252", BYTES (HEADER "gar\xe7on,1\n"), "2:garçon=1000; !csv.code-page*1@2" },
};

static void
assert_reads (MspSlice input, gsize chunk_bytes, const MspLimits *limits, const GError *failure,
              const char *expected)
{
  g_autoptr (GInputStream) stream = test_stream_new (input, chunk_bytes, chunk_bytes, failure);
  g_autofree char *actual = test_read_csv (stream, limits);

  g_assert_cmpstr (actual, ==, expected);
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;

  assert_reads (self->input, 1, &MSP_DEFAULT_LIMITS, NULL, self->expected);
  assert_reads (self->input, G_MAXSIZE, &MSP_DEFAULT_LIMITS, NULL, self->expected);
}

static void
test_utf16 (void)
{
  static const char text[] = BOM "Name\tTime(us)\r\n矩阵\t1.5\r\n";

  for (gsize i = 0; i < 4; i++)
    {
      MspSlice input =
          test_encode (text + (i < 2 ? 0 : strlen (BOM)), i % 2 ? "UTF-16BE" : "UTF-16LE");

      assert_reads (input, 3, &MSP_DEFAULT_LIMITS, NULL, "2:矩阵=1500;");
      g_free ((char *)input.data);
    }
}

/* The file is long enough for rows to straddle reads, and its only non-ASCII text comes last. */
static void
test_long_file_in_any_chunks (void)
{
  static const char *const names[][2] = {
    { "plain", "plain" },
    { "\"a,\"\"b\"\"\"", "a,\"b\"" },
    { "\"x\r\ny\" ", "x\r\ny" },
    { "=\"7\"", "7" },
  };
  static const gsize chunks[] = { 1, 2, 3, 7, 61, 4096, G_MAXSIZE };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new ("Time(us),Name\r\n");
  g_autoptr (GString) expected = g_string_new (NULL);
  int line = 2;

  while (text->len < 3 * MSP_CSV_SAMPLE_BYTES)
    {
      const char *const *name = names[g_rand_int_range (rand, 0, G_N_ELEMENTS (names))];

      g_string_append_printf (text, "%d,%s\r\n", line, name[0]);
      g_string_append_printf (expected, "%d:%s=%d000;", line, name[1], line);
      line += strchr (name[0], '\n') != NULL ? 2 : 1;
    }
  g_string_append (text, "1," GBK_NAME "\r\n");
  g_string_append_printf (expected, "%d:矩阵乘=1000; !csv.code-page*1@%d", line, line);
  for (gsize i = 0; i < G_N_ELEMENTS (chunks); i++)
    assert_reads (msp_slice (text->str), chunks[i], &MSP_DEFAULT_LIMITS, NULL, expected->str);
}

static void
test_failures_and_limits (void)
{
  g_autoptr (GError) damage = g_error_new (MSP_ERROR, MSP_ERROR_INPUT, "bad block");
  MspSlice input = msp_slice (HEADER "a,1\nlonger,2");

  assert_reads (input, 5, &MSP_DEFAULT_LIMITS, damage,
                "2:a=1000; !csv.cut-short*1@3 !stream.failed@26");
  assert_reads (input, 5, &(MspLimits){ .string_bytes = 6 }, NULL,
                "2:a=1000; !!f: a row at byte 18 passes --limit string-bytes=6; raise that if you "
                "trust the file");
}

static void
test_columns_and_typed_cells (void)
{
  static const char *const names[] = { "Op Name", "Name", NULL };
  MspSlice input = msp_slice ("Name;Device_id;Ratio(%);Start\na;2,0;12,5%;1,75E+15\n");
  g_autoptr (GInputStream) stream = test_stream_new_whole (input);
  g_autoptr (MspCsv) csv = msp_csv_new (stream, names, &MSP_DEFAULT_LIMITS);

  g_assert_true (msp_csv_sniff (input, names));
  g_assert_false (msp_csv_sniff (msp_slice ("[{\"name\": 1, \"Name\": 2}]"), names));
  g_assert_cmpstr (msp_csv_column_name (csv, 2), ==, "Ratio(%)");
  g_assert_cmpint (msp_csv_find_column (csv, "Rank|device id|Name"), ==, 1);
  g_assert_cmpint (msp_csv_find_column (csv, "Rank"), ==, -1);
  g_assert_true (msp_csv_next (csv));
  g_assert_cmpint (msp_csv_integer (csv, 1), ==, 2);
  g_assert_cmpfloat (msp_csv_real (csv, 2), ==, 12.5);
  g_assert_true (isnan (msp_csv_real (csv, -1)));
  g_assert_true (msp_csv_is_rounded (csv, 3));
  g_assert_false (msp_csv_is_rounded (csv, 1));
}

/* Under the sanitizers this also shows that no mix of these pieces leads out of a buffer. */
static void
test_random_text_reads_alike_in_any_chunks (void)
{
  static const char *const pieces[] = { "\"", "\"\"", ",",        ",",        "\n",   "\r",
                                        "=",  "'",    " ",        "\t",       "1",    "234",
                                        ".",  "a",    "\xc2\xa0", "\xbe\xd8", "\xff", "Total" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int round = 0; round < (g_test_thorough () ? 200 : 6); round++)
    {
      g_autoptr (GString) text = g_string_new (round % 2 ? HEADER : WIDE);
      g_autoptr (GInputStream) whole = NULL;
      g_autofree char *expected = NULL;

      while (text->len < 3 * MSP_CSV_SAMPLE_BYTES)
        g_string_append (text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);
      whole = test_stream_new_whole (msp_slice (text->str));
      expected = test_read_csv (whole, &MSP_DEFAULT_LIMITS);
      assert_reads (msp_slice (text->str), 1 + (gsize)round, &MSP_DEFAULT_LIMITS, NULL, expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/csv/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/csv/utf-16", test_utf16);
  g_test_add_func ("/csv/long-file-in-any-chunks", test_long_file_in_any_chunks);
  g_test_add_func ("/csv/failures-and-limits", test_failures_and_limits);
  g_test_add_func ("/csv/columns-and-typed-cells", test_columns_and_typed_cells);
  g_test_add_func ("/csv/random-text-reads-alike-in-any-chunks",
                   test_random_text_reads_alike_in_any_chunks);
  return g_test_run ();
}
