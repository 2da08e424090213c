/* Each bomb is refused in one line, within a cap on memory and processor time. A limit that takes
 * long to reach is lowered, and its bomb made smaller, except under `-m thorough`. */
#include "tests/faults/hostile-input.h"

#include "tests/faults/bombs.h"
#include "tests/faults/site.h"
#include "tests/readers/database-support.h"

#define MIB ((guint64)1 << 20)
#define MAX_MEMORY_BYTES (1024 * MIB)

#define TABLE "kernel_details.csv", "Name,Start Time(us),Duration(us)\n"
#define TRACE "trace_view.json", "[{\"ph\": \"X\", \"name\": "
#define GPU_KERNEL "{\"ph\":\"X\",\"cat\":\"kernel\",\"ts\":1,\"dur\":1,\"pid\":"
#define SHEET NULL, "<worksheet><sheetData>"
#define CELL(text) "<c t='str'><v>" text "</v></c>"
#define HEADER_ROW "<row>" CELL ("Name") CELL ("Start Time(us)") CELL ("Duration(us)") "</row>"

typedef struct Bomb Bomb;
struct Bomb {
  const char *file_name;
  void (*make) (const Bomb *self, const char *path, guint64 size);
  Filling filling;
  guint64 full_size;
  guint64 quick_size;
  const char *quick_limit; /* may be NULL */
  const char *refusal;
};

static void
make_filled (const Bomb *self, const char *path, guint64 size)
{
  bomb_fill (path, self->filling, size);
}

static void
make_sheet (const Bomb *self, const char *path, guint64 size)
{
  bomb_fill_sheets (path, self->filling, size, 1);
}

static void
make_many_sheets (const Bomb *self, const char *path, guint64 size)
{
  bomb_fill_sheets (path, self->filling, size, 1000);
}

/* The filling's unit follows the number of each row. */
static void
make_numbered (const Bomb *self, const char *path, guint64 size)
{
  g_autoptr (GString) text = g_string_new (self->filling.head);

  for (guint i = 0; i < size; i++)
    g_string_append_printf (text, "%u%s", i, self->filling.unit);
  g_assert_true (g_file_set_contents (path, text->str, (gssize)text->len, NULL));
}

static void
make_npus (G_GNUC_UNUSED const Bomb *self, const char *path, guint64 size)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < size; i++)
    g_string_append_printf (text,
                            "%c{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,"
                            "\"args\":{\"name\":\"Ascend Hardware\"}},"
                            "{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":%u,"
                            "\"args\":{\"labels\":\"NPU %u\"}}",
                            i == 0 ? '[' : ',', i, i, i);
  g_assert_true (g_file_set_contents (path, text->str, (gssize)text->len, NULL));
}

static void
make_deep (const Bomb *self, const char *path, guint64 size)
{
  bomb_nest (path, self->filling, 1, (int)size, 1);
}

static void
make_wide (const Bomb *self, const char *path, guint64 size)
{
  bomb_nest (path, self->filling, size, 6, 16);
}

static void
make_overlapping (G_GNUC_UNUSED const Bomb *self, const char *path, guint64 size)
{
  bomb_overlap (path, (guint)size);
}

static void
make_scattered (G_GNUC_UNUSED const Bomb *self, const char *path, guint64 size)
{
  bomb_scatter (path, size);
}

static void
make_database (const Bomb *self, const char *path, G_GNUC_UNUSED guint64 size)
{
  g_free (msp_test_make_database ("/", path, self->filling.head));
}

#define ENDLESS_VIEW(name, columns)                                                                \
  "CREATE VIEW " name " AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"       \
  " SELECT " columns " FROM n;"

#define ENDLESS_DATABASE                                                                           \
  MSP_TEST_ASCEND_SCHEMA "DROP TABLE TASK; DROP TABLE COMPUTE_TASK_INFO;" ENDLESS_VIEW (           \
      "TASK", "i AS startNs, i + 1 AS endNs, i AS globalTaskId")                                   \
      ENDLESS_VIEW ("COMPUTE_TASK_INFO", "i AS globalTaskId, 1 AS name")

#define RATIO "expansion-ratio=2", "--limit expansion-ratio="
#define STRING "string-bytes=100K", "--limit string-bytes="

static const Bomb bombs[] = {
  { "blanks.zip",
    make_filled,
    { TRACE, " " },
    1024 * MIB,
    2 * MIB,
    "expansion-ratio=2",
    "--limit " },
  { "blank-lines.zip", make_filled, { TABLE, "\n" }, 1024 * MIB, 2 * MIB, RATIO },
  { "events.tar.zst",
    make_filled,
    { TRACE "\"a\"}",
      ",{\"ph\":\"X\",\"name\":\"a\",\"cat\":\"cpu_op\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":1}" },
    4096 * MIB,
    2 * MIB,
    RATIO },
  { "database.tar.zst",
    make_filled,
    { "msprof_1.db", "SQLite format 3", "x" },
    4096 * MIB,
    2 * MIB,
    RATIO },
  { "workbook.tar.zst",
    make_filled,
    { "a.xlsx", "PK\3\4xl/workbook", "x" },
    4096 * MIB,
    2 * MIB,
    RATIO },
  { "nested.zip", make_wide, { TABLE, "\n" }, 64 * MIB, MIB, RATIO },
  { "nested-and-empty.zip", make_wide, { "a.bin", "", "x" }, 1, 1, RATIO },
  { "overlapping.zip", make_overlapping, { 0 }, 5000, 10, RATIO },
  { "deep.zip", make_deep, { TABLE, "A,1,1\n" }, 200, 20, NULL, "--limit archive-depth=8" },
  { "many-files.tar.zst", make_scattered, { 0 }, 1000000, 1001, "entries=1000", "--limit " },
  { "deep-lists.zip", make_filled, { TRACE, "[" }, 300 * MIB, MIB, NULL, "--limit json-depth=200" },
  { "deep-objects.zip",
    make_filled,
    { TRACE, "{\"a\":" },
    300 * MIB,
    MIB,
    NULL,
    "--limit json-depth=200" },
  { "long-string.zip", make_filled, { TRACE "\"", "x" }, 300 * MIB, 2 * MIB, STRING },
  { "long-row.zip", make_filled, { TABLE, "x" }, 300 * MIB, 2 * MIB, STRING },
  { "wide-row.zip", make_filled, { TABLE, "," }, 300 * MIB, 2 * MIB, STRING },
  { "empty-tags.xlsx",
    make_sheet,
    { SHEET HEADER_ROW, "<x/>" },
    64 * MIB,
    2 * MIB,
    "unpacked-bytes=100K",
    "--limit " },
  { "long-cell.xlsx",
    make_sheet,
    { SHEET "<row><c><v>", "x" },
    1024 * MIB,
    2 * MIB,
    "string-bytes=100K",
    "--limit " },
  { "deep.xlsx", make_sheet, { SHEET, "<a>" }, 100 * MIB, MIB, NULL, "--limit json-depth=200" },
  { "many-sheets.xlsx",
    make_many_sheets,
    { SHEET, "<x/>" },
    8 * MIB,
    20 << 10,
    "unpacked-bytes=500K",
    "--limit " },
  { "deep-settings.zip",
    make_filled,
    { "profiler_info_0.json", "{\"a\":", "[" },
    300 * MIB,
    MIB,
    NULL,
    "--limit json-depth=200" },
  { "long-setting.zip",
    make_filled,
    { "profiler_metadata.json", "{\"a\":\"", "x" },
    300 * MIB,
    2 * MIB,
    STRING },
  { "many-devices.csv",
    make_numbered,
    { NULL, "Device_id,Name,Start Time(us),Duration(us)\n", ",A,1,1\n" },
    1000000,
    3000,
    NULL,
    "too many devices" },
  { "many-gpus.json",
    make_numbered,
    { NULL, "{\"traceEvents\":[" GPU_KERNEL, "}," GPU_KERNEL },
    1000000,
    200,
    NULL,
    "more than 128 devices" },
  { "msprof_npus.json", make_npus, { NULL }, 100000, 200, NULL, "more than 128 devices" },
  { "msprof_1.db", make_database, { NULL, ENDLESS_DATABASE }, 0, 0, NULL, "no profile data" },
};

static void
test_bomb_is_refused (gconstpointer data)
{
  const Bomb *bomb = data;
  const char *temp = msp_test_scratch_dir ();
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), bomb->file_name, NULL);
  g_autofree char *out = g_build_filename (temp, "out", NULL);
  const char *limit = g_test_thorough () ? NULL : bomb->quick_limit;
  const char *arguments[] = { path,  "-j", "2", "-o", out, limit != NULL ? "--limit" : NULL,
                              limit, NULL };

  bomb->make (bomb, path, g_test_thorough () ? bomb->full_size : bomb->quick_size);

  g_autoptr (Victim) victim =
      victim_start (arguments, (Trap){ .temp_dir = temp, .max_memory_bytes = MAX_MEMORY_BYTES });

  victim_finish (victim, 3);
  g_test_message ("%s: %.2f s of processor time, %ld MiB; %s", bomb->file_name, victim->cpu_s,
                  victim->peak_kib >> 10, victim->err->str);
  assert_says (victim, path);
  assert_says (victim, bomb->refusal);
  assert_one_line (victim);

  g_autofree char *left = list_tree (temp);
  g_assert_cmpstr (left, ==, "");
}

/* Files that an analyzer asks for. Too much of those costs only them, not the run. */
typedef struct {
  const char *file_name;
  guint64 full_size;
  guint full_count;
  guint64 quick_size;
  guint quick_count;
  const char *quick_limit;
  const char *warning;
} ExtraBomb;

static const ExtraBomb extra_bombs[] = {
  { "large.zip", 300 * MIB, 1, 2 * MIB, 1, "extra-file-bytes=100K", "[extra.too-large]" },
  { "several.zip", 30 * MIB, 12, MIB / 4, 8, "extra-total-bytes=1M", "[extra.too-many]" },
  { "tiny.zip", 1, 70000, 1, 300, "extra-total-bytes=1M", "[extra.too-many]" },
  { "dense.zip", 33 * MIB, 30, MIB, 4, "expansion-ratio=2", "[extra.stopped]" },
};

static void
test_extra_files_are_left_out (gconstpointer data)
{
  const ExtraBomb *bomb = data;
  gboolean is_full = g_test_thorough ();
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), bomb->file_name, NULL);
  const char *arguments[] = { path,
                              "-j",
                              "2",
                              "-o",
                              msp_test_scratch_dir (),
                              "-v",
                              "--plugin-path",
                              MSP_NOTES_PLUGIN_DIR,
                              "--plugins",
                              "notes",
                              is_full ? NULL : "--limit",
                              bomb->quick_limit,
                              NULL };

  bomb_surround (path, (Filling){ "notes.txt", "", "x" },
                 is_full ? bomb->full_size : bomb->quick_size,
                 is_full ? bomb->full_count : bomb->quick_count);

  g_autoptr (Victim) victim =
      victim_start (arguments, (Trap){ .max_memory_bytes = MAX_MEMORY_BYTES });

  victim_finish (victim, 0);
  g_test_message ("%s: %.2f s of processor time, %ld MiB", bomb->file_name, victim->cpu_s,
                  victim->peak_kib >> 10);
  assert_says (victim, bomb->warning);
  g_assert_null (strstr (victim->err->str, "notes: x"));
}

/* Rows this short fill the memory before they pass any limit. */
static void
test_want_of_memory_is_one_line (void)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "rows.tar.zst", NULL);
  guint64 cap_bytes = g_test_thorough () ? MAX_MEMORY_BYTES : 256 * MIB;

  if (MSP_IS_SANITIZED)
    {
      g_test_skip ("a sanitizer cannot run under a cap on address space");
      return;
    }
  bomb_fill (path, (Filling){ TABLE, "A,1,1\n" }, cap_bytes / 4);

  g_autoptr (Victim) victim = victim_start ((const char *[]){ "inspect", path, "-j", "1", NULL },
                                            (Trap){ .max_memory_bytes = cap_bytes });

  victim_finish (victim, 3);
  assert_says (victim, "out of memory");
  assert_one_line (victim);
}

void
add_hostile_input_tests (void)
{
  g_test_add_func ("/faults/bombs/want-of-memory-is-one-line", test_want_of_memory_is_one_line);
  for (gsize i = 0; i < G_N_ELEMENTS (bombs); i++)
    {
      g_autofree char *path = g_strconcat ("/faults/bombs/", bombs[i].file_name, NULL);

      g_test_add_data_func (path, &bombs[i], test_bomb_is_refused);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (extra_bombs); i++)
    {
      g_autofree char *path = g_strconcat ("/faults/bombs/extra/", extra_bombs[i].file_name, NULL);

      g_test_add_data_func (path, &extra_bombs[i], test_extra_files_are_left_out);
    }
}
