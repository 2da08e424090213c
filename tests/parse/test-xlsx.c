#include "core/base/error.h"
#include "core/parse/xlsx.h"
#include "tests/parse/harness.h"

#include <archive.h>
#include <archive_entry.h>

#define MAX_ZIP_BYTES (1 << 20)
#define HEADER_ROW "<row><c t='s'><v>0</v></c><c t='s'><v>1</v></c></row>"

static void
add_part (struct archive *zip, const char *path, const char *text)
{
  struct archive_entry *entry = archive_entry_new ();

  archive_entry_set_pathname (entry, path);
  archive_entry_set_filetype (entry, AE_IFREG);
  g_assert_cmpint (archive_write_header (zip, entry), ==, ARCHIVE_OK);
  g_assert_cmpint (archive_write_data (zip, text, strlen (text)), ==, (gssize)strlen (text));
  archive_entry_free (entry);
}

/* A sheet of notes, a chart, and a sheet of @rows; with NULL, a zip that is no workbook. */
static GBytes *
make_workbook (const char *rows)
{
  g_autofree char *sheet =
      g_strconcat ("<worksheet><sheetData>", rows, "</sheetData></worksheet>", NULL);
  struct archive *zip = archive_write_new ();
  char *bytes = g_malloc (MAX_ZIP_BYTES);
  size_t size = 0;

  archive_write_set_format_zip (zip);
  archive_write_open_memory (zip, bytes, MAX_ZIP_BYTES, &size);
  add_part (zip, "xl/worksheets/b.xml", sheet);
  add_part (zip, "xl/worksheets/a.xml", "<worksheet><sheetData/></worksheet>");
  add_part (zip, "xl/workbook.xml",
            "\xef\xbb\xbf<?xml version='1.0'?><x:workbook><x:sheet name='Notes' r:id='a'/>"
            "<x:sheet name='Chart' r:id='c'/><x:sheet name='算子' r:id='b'/></x:workbook>");
  add_part (zip, "xl/_rels/workbook.xml.rels",
            "<R><Relationship Id='b' Type='x/worksheet' Target='/xl/worksheets/b.xml'/>"
            "<Relationship Id='a' Type='x/worksheet' Target='worksheets/a.xml'/>"
            "<Relationship Id='c' Type='x/chartsheet' Target='chart.xml'/>"
            "<Relationship Id='s' Type='x/sharedStrings' Target='strings.xml'/></R>");
  add_part (zip, "xl/strings.xml",
            "<sst><si><t>Name</t></si><si><t>Time(us)</t></si><si><r><t>a&quot;</t></r>\n"
            "<r><t>_x000D_\nb</t></r><rPh><t>hint</t></rPh></si></sst>");
  if (rows != NULL)
    add_part (zip, "_rels/.rels",
              "<R><Relationship Id='w' Type='x/officeDocument' Target='xl/workbook.xml'/></R>");
  archive_write_free (zip);
  return g_bytes_new_take (bytes, size);
}

static void
assert_reads (const char *rows, const MspLimits *limits, const char *expected_pattern)
{
  g_autoptr (GBytes) file = make_workbook (rows);
  MspXlsx *xlsx = msp_xlsx_new (file, limits, NULL);
  g_autoptr (GInputStream) stream = msp_xlsx_open_sheet (xlsx, 1);
  g_autofree char *actual = NULL;

  msp_xlsx_free (xlsx);
  actual = test_read_csv (stream, limits);
  if (!g_pattern_match_simple (expected_pattern, actual))
    g_assert_cmpstr (actual, ==, expected_pattern);
}

static void
test_sheets_are_listed_and_found (void)
{
  g_autoptr (GBytes) file = make_workbook (HEADER_ROW);
  g_autoptr (MspXlsx) xlsx = msp_xlsx_new (file, &MSP_DEFAULT_LIMITS, NULL);

  g_assert_cmpuint (msp_xlsx_sheet_count (xlsx), ==, 2);
  g_assert_cmpstr (msp_xlsx_sheet_name (xlsx, 1), ==, "算子");
}

static void
test_kinds_of_cell (void)
{
  assert_reads (HEADER_ROW "<row><c t='s'><v>2</v></c><c><f>1+1</f><v>2</v></c></row>"
                           "<row><c t='inlineStr'><is><t>b</t></is></c><c><v>1.234</v></c></row>"
                           "<row><c t='b'><v>1</v></c><c t='str'><v>0,5</v></c></row>"
                           "<row><c><v>7</v></c><c t='e'><v>#REF!</v></c></row>",
                &MSP_DEFAULT_LIMITS,
                "2:a\"\r\nb=2000;3:b=1234;4:TRUE=500;5:7=; !csv.bad-number*1@5");
}

static void
test_sparse_cells_keep_their_places (void)
{
  assert_reads ("<row r='2'><c r='B2' t='s'><v>0</v></c><c r='AA2' t='s'><v>1</v></c></row>"
                "<row r='5'><c r='B5' s='1'/><c r='AA5'><v>1</v></c><c r='AC5'><v>9</v></c></row>"
                "<row r='6'><c r='B6'><v>8</v></c></row>",
                &MSP_DEFAULT_LIMITS, "5:=1000;6:8=;");
}

static void
test_damage_keeps_earlier_rows (void)
{
  static const char *const bad_rows[] = {
    "<row><c t='s'><v>3</v></c></row>",
    "<row><c r='B3'><v>1</v></c><c r='A3'><v>1</v></c></row>",
    "<row><c r='ZZZZZZZZ3'><v>1</v></c></row>",
    "<row r='99999999999'/>",
    "<row><c><v>1</v></c><c><v>2",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (bad_rows); i++)
    {
      g_autofree char *rows =
          g_strconcat (HEADER_ROW "<row><c><v>7</v></c><c><v>1</v></c></row>", bad_rows[i], NULL);

      assert_reads (rows, &MSP_DEFAULT_LIMITS, "2:7=1000; !stream.failed@*");
    }
}

static void
test_limits (void)
{
  g_autofree char *filler = g_strnfill (20 << 20, 'x');
  g_autofree char *rows = g_strconcat ("<row><c t='str'><v>", filler, "</v></c></row>", NULL);
  MspLimits limits = MSP_DEFAULT_LIMITS;

  assert_reads (rows, &limits,
                " !!* --limit expansion-ratio=800; raise that if you trust the file");
  limits.string_bytes = 1000;
  assert_reads (rows, &limits, " !!* --limit string-bytes=1000; raise that if you trust the file");
  limits.unpacked_bytes = 2000;
  assert_reads (rows, &limits,
                " !!* --limit unpacked-bytes=2000; raise that if you trust the file");
}

static void
test_other_files_are_refused (void)
{
  GBytes *files[] = { make_workbook (NULL), g_bytes_new_static ("Name,Type\n", 10),
                      g_bytes_new (NULL, 0) };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (msp_xlsx_new (files[i], &MSP_DEFAULT_LIMITS, &error));
      g_assert_error (error, MSP_ERROR, MSP_ERROR_INPUT);
      g_bytes_unref (files[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/xlsx/sheets-are-listed-and-found", test_sheets_are_listed_and_found);
  g_test_add_func ("/xlsx/kinds-of-cell", test_kinds_of_cell);
  g_test_add_func ("/xlsx/sparse-cells-keep-their-places", test_sparse_cells_keep_their_places);
  g_test_add_func ("/xlsx/damage-keeps-earlier-rows", test_damage_keeps_earlier_rows);
  g_test_add_func ("/xlsx/limits", test_limits);
  g_test_add_func ("/xlsx/other-files-are-refused", test_other_files_are_refused);
  return g_test_run ();
}
