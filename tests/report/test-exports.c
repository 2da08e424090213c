#include "tests/report/fixture.h"
#include "tests/support/support.h"

#include <archive.h>
#include <archive_entry.h>
#include <math.h>
#include <sqlite3.h>

static const MspColumnSpec columns[] = {
  { "name", MSP_TYPE_TEXT, .header = "Name" },
  { "base", MSP_TYPE_I64, .header = "Calls", .group = "Base", .null_text = "/" },
  { "new", MSP_TYPE_I64, .header = "Calls", .group = "Base" },
  { "ratio", MSP_TYPE_F64, .group = "New", .style = MSP_STYLE_RATIO },
};

static MspResultTable *
make_table (const char *name)
{
  const MspCell cells[] = {
    msp_text ("=SUM(A1)"),
    msp_null (),
    msp_int (1750000000123456789),
    msp_real (INFINITY),
    msp_text ("<r>\"b\",\033</r>"),
    msp_int (-2),
    msp_null (),
    msp_real (0.5),
    msp_text ("-1,512"),
    msp_int (1),
    msp_int (2),
    msp_real (2),
  };

  return fixture_table (name, columns, G_N_ELEMENTS (columns), cells, 3);
}

static Fixture *
export_tables (MspExportKind kind, MspResultTable *const *tables, guint n_tables)
{
  Fixture *fixture = fixture_new ("en");
  g_autoptr (GError) error = NULL;

  fixture_add_export (fixture, kind, "sub/out", tables, n_tables);
  fixture_write (fixture, "json", &error);
  g_assert_no_error (error);
  return fixture;
}

static void
test_bytes_are_written_as_given (void)
{
  g_autofree char *contents = fixture_read (export_tables (MSP_EXPORT_BYTES, NULL, 0), "sub/out");

  g_assert_cmpstr (contents, ==, "bytes");
}

static void
test_csv_quotes_and_disarms (void)
{
  MspResultTable *table = make_table ("t");
  g_autofree char *csv = fixture_read (export_tables (MSP_EXPORT_CSV, &table, 1), "sub/out");

  g_assert_cmpstr (csv, ==,
                   "Name,Calls,Calls,ratio\n"
                   "'=SUM(A1),/,1750000000123456789,INF\n"
                   "\"<r>\"\"b\"\",\uFFFD</r>\",-2,,0.5\n"
                   "\"-1,512\",1,2,2.0\n");
}

static char *
query (const Fixture *fixture, const char *sql)
{
  g_autofree char *path = g_build_filename (fixture->dir, "sub/out", NULL);
  sqlite3 *database = NULL;
  sqlite3_stmt *statement = NULL;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_prepare_v2 (database, sql, -1, &statement, NULL), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_step (statement), ==, SQLITE_ROW);

  char *value = g_strdup ((const char *)sqlite3_column_text (statement, 0));

  sqlite3_finalize (statement);
  sqlite3_close (database);
  return value;
}

static void
test_sqlite_replaces_only_its_own_tables (void)
{
  MspResultTable *earlier[] = { make_table ("kept"), make_table ("replaced") };
  MspResultTable *replacement = fixture_table ("replaced", columns, 1, NULL, 0);
  MspResultTable *added = make_table ("odd \"name\"");
  Fixture *fixture = export_tables (MSP_EXPORT_SQLITE, earlier, 2);

  g_free (query (fixture, "PRAGMA journal_mode = WAL"));
  g_ptr_array_set_size (fixture->outcome.exports, 0);
  fixture_add_export (fixture, MSP_EXPORT_SQLITE, "sub/out", &replacement, 1);
  fixture_add_export (fixture, MSP_EXPORT_SQLITE, "sub/out", &added, 1);
  g_assert_true (fixture_write (fixture, "json", NULL));

  g_autofree char *counts = query (fixture, "SELECT (SELECT count (Calls) FROM kept) || ' ' "
                                            "|| (SELECT count (*) FROM replaced) || ' ' "
                                            "|| (SELECT max (Calls_2) FROM [odd \"name\"])");

  g_assert_cmpstr (counts, ==, "2 0 1750000000123456789");
}

static void
test_sqlite_spares_a_file_that_is_no_database (void)
{
  Fixture *fixture = fixture_new ("en");
  MspResultTable *table = make_table ("t");
  g_autoptr (GError) error = NULL;

  g_free (msp_test_write_file (fixture->dir, "out", "somebody's notes"));
  fixture_add_export (fixture, MSP_EXPORT_SQLITE, "out", &table, 1);
  g_assert_false (fixture_write (fixture, "json", &error));
  assert_contains (error->message, "not a database");

  g_autofree char *contents = fixture_read (fixture, "out");

  g_assert_cmpstr (contents, ==, "somebody's notes");
}

static char *
read_part (const Fixture *fixture, const char *name)
{
  g_autofree char *path = g_build_filename (fixture->dir, "sub/out", NULL);
  struct archive *zip = archive_read_new ();
  struct archive_entry *entry = NULL;

  archive_read_support_format_zip_seekable (zip);
  g_assert_cmpint (archive_read_open_filename (zip, path, 1 << 16), ==, ARCHIVE_OK);
  do
    g_assert_cmpint (archive_read_next_header (zip, &entry), ==, ARCHIVE_OK);
  while (!g_str_equal (archive_entry_pathname (entry), name));

  char *xml = g_malloc0 (archive_entry_size (entry) + 1);

  g_assert_cmpint (archive_read_data (zip, xml, archive_entry_size (entry)), >, 0);
  archive_read_free (zip);
  return xml;
}

static void
test_workbook_has_groups_and_no_formulas (void)
{
  MspResultTable *table = make_table ("t");
  Fixture *fixture = export_tables (MSP_EXPORT_XLSX, &table, 1);
  g_autofree char *xml = read_part (fixture, "xl/worksheets/sheet1.xml");

  assert_contains (xml, "<mergeCells count=\"1\"><mergeCell ref=\"B1:C1\"/>");
  g_assert_true (g_regex_match_simple ("r=\"B1\"[^/]*<t>Base<.*r=\"D1\"[^/]*<t>New<.*"
                                       "r=\"A3\"[^/]*<t>Name<",
                                       xml, 0, 0));
  assert_contains (xml, "<t>=SUM(A1)</t>");
  assert_lacks (xml, "<f>");
  assert_contains (xml, "&lt;r&gt;");
  assert_lacks (xml, "\033");
  assert_contains (xml, "<t>/</t>");
  assert_contains (xml, "<t>INF</t>");
  assert_contains (xml, "<t>1750000000123456789</t>");
  assert_contains (xml, "<c r=\"D5\"><v>0.5</v>");
  assert_contains (xml, "<c r=\"D6\" s=");
}

static void
test_workbook_fits_names_and_cells (void)
{
  g_autofree char *long_text = g_strnfill (40000, 'x');
  MspCell cell = msp_text (long_text);
  MspResultTable *tables[] = {
    fixture_table ("a/b: a name that is far too long for a sheet", columns, 1, &cell, 1),
    fixture_table ("A/B: a name that is far too long as well", columns, 1, NULL, 0),
  };
  Fixture *fixture = export_tables (MSP_EXPORT_XLSX, tables, 2);
  g_autofree char *book = read_part (fixture, "xl/workbook.xml");
  g_autofree char *sheet = read_part (fixture, "xl/worksheets/sheet1.xml");

  assert_contains (book, "name=\"a_b_ a name that is far too lon\"");
  assert_contains (book, "name=\"A_B_ a name that is far too l_2\"");
  g_assert_cmpint (strstr (sheet, "…</t>") - strstr (sheet, "xxx"), ==, 32766);
}

static void
test_workbook_continues_past_the_row_limit (void)
{
  const guint n_rows = 1048575 + 1;
  const MspColumnSpec column = { "n", MSP_TYPE_I64 };
  g_autofree MspCell *cells = g_new0 (MspCell, n_rows);

  cells[n_rows - 2] = msp_int (41);
  cells[n_rows - 1] = msp_int (42);

  MspResultTable *table = fixture_table ("t", &column, 1, cells, n_rows);
  Fixture *fixture = export_tables (MSP_EXPORT_XLSX, &table, 1);
  g_autofree char *first = read_part (fixture, "xl/worksheets/sheet1.xml");
  g_autofree char *second = read_part (fixture, "xl/worksheets/sheet2.xml");

  assert_contains (first, "<c r=\"A1048576\"><v>41</v>");
  assert_contains (second, "<t>n</t>");
  assert_contains (second, "<c r=\"A2\"><v>42</v>");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/exports/bytes-are-written-as-given", test_bytes_are_written_as_given);
  g_test_add_func ("/exports/csv-quotes-and-disarms", test_csv_quotes_and_disarms);
  g_test_add_func ("/exports/sqlite-replaces-only-its-own-tables",
                   test_sqlite_replaces_only_its_own_tables);
  g_test_add_func ("/exports/sqlite-spares-a-file-that-is-no-database",
                   test_sqlite_spares_a_file_that_is_no_database);
  g_test_add_func ("/exports/workbook-has-groups-and-no-formulas",
                   test_workbook_has_groups_and_no_formulas);
  g_test_add_func ("/exports/workbook-fits-names-and-cells", test_workbook_fits_names_and_cells);
  g_test_add_func ("/exports/workbook-continues-past-the-row-limit",
                   test_workbook_continues_past_the_row_limit);
  return g_test_run ();
}
