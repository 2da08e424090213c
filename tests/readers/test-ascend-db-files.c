/* Database files as they reach us: with logs, cut short, damaged, or made to do harm. */
#include "tests/readers/database-support.h"

#include "core/base/error.h"
#include "core/base/temp-file.h"

#include <sys/resource.h>

#define PAGE_BYTES ((gsize)4096)
#define KERNEL_COUNT G_GINT64_CONSTANT (3000)

#define ADD_KERNELS                                                                                \
  "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"                \
  " INSERT INTO COMPUTE_TASK_INFO SELECT i, 1 FROM n;"                                             \
  "INSERT INTO TASK (startNs, endNs, globalTaskId)"                                                \
  " SELECT globalTaskId * 1000, globalTaskId * 1000 + 7, globalTaskId FROM COMPUTE_TASK_INFO;"

#define ENDLESS "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static guint
count_files (const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

static GString *
read_whole (const char *dir, const char *name)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);
  g_autofree char *bytes = NULL;
  gsize length = 0;

  g_assert_true (g_file_get_contents (path, &bytes, &length, NULL));
  return g_string_new_len (bytes, (gssize)length);
}

static void
write_whole (const char *dir, const char *name, const GString *bytes)
{
  g_autofree char *path = g_build_filename (dir, name, NULL);

  g_assert_true (g_file_set_contents_full (path, bytes->str, (gssize)bytes->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* TASK's pages are the last third and more of the file. */
static GString *
sound_database (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_make_database (dir, "sound.db", MSP_TEST_ASCEND_SCHEMA ADD_KERNELS));
  return read_whole (dir, "sound.db");
}

static MspLoaded *
try_bytes (const GString *bytes)
{
  const char *dir = msp_test_scratch_dir ();

  write_whole (dir, "msprof_1.db", bytes);
  return msp_test_try_load (dir, NULL);
}

/* Returns how many kernels there are, all of which must be true ones. */
static gint64
count_kernels (const MspLoaded *loaded)
{
  g_assert_no_error (loaded->error);

  MspTotal kernels = msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE);
  g_assert_cmpint (kernels.sum, ==, kernels.count * 7);
  return kernels.count;
}

static void
assert_damaged_table (const MspLoaded *loaded, const char *table)
{
  const MspDiagnostic *damage =
      msp_diagnostics_find (loaded->diagnostics, "database.table-damaged");

  g_assert_nonnull (damage);
  g_assert_true (g_str_has_suffix (damage->file, "msprof_1.db"));
  g_assert_cmpstr (damage->fields[0].value.as.text, ==, table);
}

static void
test_cut_short (void)
{
  g_autoptr (GString) bytes = sound_database ();

  g_string_truncate (bytes, bytes->len - 2 * PAGE_BYTES - 100);

  g_autoptr (MspLoaded) loaded = try_bytes (bytes);
  g_assert_cmpint (count_kernels (loaded), >, KERNEL_COUNT * 3 / 4);
  g_assert_cmpint (count_kernels (loaded), <, KERNEL_COUNT);
  g_assert_true (msp_loaded_says (loaded, "database.cut-short"));
  assert_damaged_table (loaded, "TASK");
}

static void
test_rows_after_damage_are_kept (void)
{
  g_autoptr (GString) bytes = sound_database ();

  memset (bytes->str + bytes->len - 8 * PAGE_BYTES, 0xff, PAGE_BYTES);

  g_autoptr (MspLoaded) loaded = try_bytes (bytes);
  gint64 count = count_kernels (loaded);
  g_assert_cmpint (count, >, KERNEL_COUNT - 250);
  g_assert_cmpint (count, <, KERNEL_COUNT);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "start_ns", count - 1), ==,
                   KERNEL_COUNT * 1000);
  assert_damaged_table (loaded, "TASK");
}

static void
test_lost_descriptions_leave_the_work (void)
{
  g_autoptr (GString) bytes = sound_database ();

  /* The third page is the root of COMPUTE_TASK_INFO. */
  memset (bytes->str + 2 * PAGE_BYTES, 0, PAGE_BYTES);

  g_autoptr (MspLoaded) loaded = try_bytes (bytes);
  g_assert_cmpint (count_kernels (loaded), ==, KERNEL_COUNT);
  assert_damaged_table (loaded, "COMPUTE_TASK_INFO");
}

static void
test_lost_names_tell_no_level (void)
{
  g_autoptr (GString) bytes = sound_database ();

  /* The second page is STRING_IDS. */
  memset (bytes->str + PAGE_BYTES, 0, PAGE_BYTES);

  g_autoptr (MspLoaded) loaded = try_bytes (bytes);
  g_assert_cmpint (count_kernels (loaded), ==, KERNEL_COUNT);
  assert_damaged_table (loaded, "STRING_IDS");
  g_assert_false (msp_loaded_says (loaded, "database.names-missing"));
  g_assert_null (msp_block_metadata (msp_model_block (loaded->model, 0), "level"));
}

static void
test_unreadable_files_are_named (void)
{
  g_autoptr (GString) header = g_string_truncate (sound_database (), 60);
  g_autoptr (GString) text = g_string_new ("Access denied");
  g_autoptr (MspLoaded) cut = try_bytes (header);
  g_autoptr (MspLoaded) foreign = try_bytes (text);

  g_assert_nonnull (cut->error);
  g_assert_true (msp_loaded_says (cut, "database.unreadable"));
  g_assert_nonnull (foreign->error);
  g_assert_true (msp_loaded_says (foreign, "file.foreign"));
}

/* A changed byte can make another valid row, so this asks only for an orderly end. */
static void
test_random_damage (void)
{
  g_autoptr (GString) sound = sound_database ();
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  guint noticed_count = 0;

  for (int round = 0; round < 40; round++)
    {
      g_autoptr (GString) bytes = g_string_new_len (sound->str, (gssize)sound->len);

      for (int i = 0; i < 6; i++)
        bytes->str[(gsize)g_rand_int_range (random, 0, (gint32)(bytes->len / PAGE_BYTES))
                       * PAGE_BYTES
                   + (gsize)g_rand_int_range (random, 0, i % 2 ? 24 : 4096)] =
            (char)g_rand_int (random);

      g_autoptr (MspLoaded) loaded = try_bytes (bytes);
      g_assert_true ((loaded->model == NULL) != (loaded->error == NULL));
      noticed_count += msp_loaded_damage_count (loaded) > 0;
    }
  g_assert_cmpuint (noticed_count, >, 20);
}

static void
test_nothing_of_the_file_is_run (void)
{
  g_autofree char *path = msp_test_make_database (
      msp_test_scratch_dir (), "hostile.db",
      MSP_TEST_ASCEND_SCHEMA ADD_KERNELS
      "CREATE VIEW CANN_API AS " ENDLESS "SELECT i AS startNs FROM n;"
      "CREATE VIEW GC_RECORD AS " ENDLESS "SELECT i AS startNs FROM n;"
      "ALTER TABLE TASK ADD COLUMN modelId AS (length (printf ('%.*c', 50000000, 'x')));"
      "PRAGMA writable_schema = ON;"
      "UPDATE sqlite_master SET type = 'table', rootpage = 2 WHERE name = 'GC_RECORD';"
      "INSERT INTO sqlite_master VALUES ('table', 'OSRT_API', 'OSRT_API', 0,"
      " 'CREATE VIRTUAL TABLE OSRT_API USING fts4 (startNs, content = CANN_API)');");
  g_autoptr (MspLoaded) loaded = msp_test_load (path);

  g_assert_cmpint (count_kernels (loaded), ==, KERNEL_COUNT);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_HOST_EVENTS), ==, 0);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "model_id"), ==, 0);
}

static void
test_absurd_values (void)
{
  g_autofree char *path = msp_test_make_database (
      msp_test_scratch_dir (), "absurd.db",
      MSP_TEST_ASCEND_SCHEMA ADD_KERNELS
      "UPDATE TASK SET startNs = -9223372036854775807, endNs = 9223372036854775807 WHERE rowid = 1;"
      "UPDATE TASK SET startNs = 'soon', endNs = x'00ff', deviceId = 1e300 WHERE rowid = 2;"
      "UPDATE STRING_IDS SET value = CAST (x'41ff' AS TEXT) WHERE id = 1;");
  g_autoptr (MspLoaded) loaded = msp_test_load (path);

  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "dur_ns"), ==, KERNEL_COUNT - 2);
  g_assert_true (msp_loaded_says (loaded, "model.impossible-time"));
  g_assert_true (msp_loaded_says (loaded, "text.invalid-utf8"));
}

static void
test_log_is_applied (void)
{
  static const char *const archives[] = { "job.zip", "job.tar.gz" };
  const char *live = msp_test_scratch_dir ();
  const char *copy = msp_test_scratch_dir ();
  sqlite3 *writer = msp_test_open_database (
      live, "msprof_1.db", "PRAGMA journal_mode = WAL;" MSP_TEST_ASCEND_SCHEMA ADD_KERNELS);
  g_autoptr (GString) database = read_whole (live, "msprof_1.db");
  g_autoptr (GString) log = read_whole (live, "msprof_1.db-wal");

  sqlite3_close (writer);
  write_whole (copy, "msprof_1.db", database);

  g_autoptr (MspLoaded) without_log = msp_test_try_load (copy, NULL);
  g_assert_true (msp_loaded_says (without_log, "database.no-tables"));
  g_assert_cmpuint (count_files (copy), ==, 1);

  write_whole (copy, "msprof_1.db-wal", log);

  g_autoptr (MspLoaded) folder = msp_test_load (copy);
  g_autoptr (GString) afterwards = read_whole (copy, "msprof_1.db");
  g_assert_cmpint (count_kernels (folder), ==, KERNEL_COUNT);
  g_assert_cmpuint (count_files (copy), ==, 2);
  g_assert_true (g_string_equal (afterwards, database));

  for (guint i = 0; i < 2 * G_N_ELEMENTS (archives); i++)
    {
      g_autofree char *archive = msp_test_pack (copy, archives[i / 2], i % 2 != 0);
      g_autoptr (MspLoaded) packed = msp_test_load (archive);

      g_assert_cmpint (count_kernels (packed), ==, KERNEL_COUNT);
      g_assert_cmpuint (msp_loaded_damage_count (packed), ==, 0);
    }
}

static void
test_private_copy (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *temp = msp_test_scratch_dir ();
  g_autofree char *absent = g_build_filename (temp, "absent", NULL);
  g_autofree char *previous = g_strdup (msp_temp_dir ());
  g_autoptr (GString) bytes = sound_database ();

  write_whole (dir, "msprof_1.db", bytes);

  g_autofree char *zip = msp_test_pack (dir, "job.zip", FALSE);
  g_setenv ("TMPDIR", temp, TRUE);
  g_autoptr (MspLoaded) loaded = msp_test_try_load (zip, NULL);
  g_setenv ("TMPDIR", absent, TRUE);
  g_autoptr (MspLoaded) refused = msp_test_try_load (zip, NULL);
  g_setenv ("TMPDIR", previous, TRUE);

  g_assert_cmpint (count_kernels (loaded), ==, KERNEL_COUNT);
  g_assert_cmpuint (count_files (temp), ==, 0);
  g_assert_error (refused->error, MSP_ERROR, MSP_ERROR_OUTPUT);
}

static void
test_working_databases_are_not_opened (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_make_database (dir, "PROF_1/msprof_1.db", MSP_TEST_ASCEND_SCHEMA ADD_KERNELS));
  g_free (msp_test_make_database (dir, "PROF_1/notes.db", "CREATE TABLE notes (text)"));
  g_free (msp_test_write_file (dir, "PROF_1/host/sqlite/runtime.db", "SQLite format 3, broken"));
  g_free (msp_test_write_file (dir, "PROF_1/device_0/sqlite/time.db", "SQLite format 3, broken"));
  g_free (msp_test_make_database (dir, "cluster_analysis_output/cluster_analysis.db",
                                  MSP_TEST_ASCEND_SCHEMA ADD_KERNELS));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
  g_assert_cmpuint (msp_diagnostics_list (loaded->diagnostics)->len, ==, 0);
}

static void
test_waiting_databases_hold_few_descriptors (void)
{
  const char *dir = msp_test_scratch_dir ();
  const guint count = 150;
  struct rlimit usual;

  g_free (msp_test_make_database (
      dir, "model.db",
      "PRAGMA journal_mode = WAL;" MSP_TEST_ASCEND_SCHEMA
      "INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1);"
      "INSERT INTO TASK (startNs, endNs, globalTaskId) VALUES (100, 200, 1);"));

  g_autoptr (GString) database = read_whole (dir, "model.db");
  for (guint i = 1; i < count; i++)
    {
      g_autofree char *name = g_strdup_printf ("rank%u/msprof_1.db", i);

      g_free (msp_test_write_file (dir, name, ""));
      write_whole (dir, name, database);
    }

  g_autofree char *archive = msp_test_pack (dir, "job.tar.gz", FALSE);
  MspLoadOptions options = msp_load_options_default ();
  options.jobs = 2;
  getrlimit (RLIMIT_NOFILE, &usual);
  setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 100, usual.rlim_max });
  g_autoptr (MspLoaded) loaded = msp_test_try_load (archive, &options);
  setrlimit (RLIMIT_NOFILE, &usual);

  g_assert_no_error (loaded->error);
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, count);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
}

static void
test_unknown_process_memory_is_not_zero (void)
{
  g_autofree char *path = msp_test_make_database (
      msp_test_scratch_dir (), "msprof_1.db",
      MSP_TEST_ASCEND_SCHEMA "INSERT INTO TASK (startNs, endNs) VALUES (1, 2);"
                             "INSERT INTO STRING_IDS VALUES (3, 'app');"
                             "CREATE TABLE NPU_MEM (type, timestampNs, hbm, ddr);"
                             "INSERT INTO NPU_MEM VALUES (3, 1, 64, NULL), (3, 2, NULL, NULL);");
  g_autoptr (MspLoaded) loaded = msp_test_load (path);

  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_MEMORY_SAMPLES), ==, 1);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_MEMORY_SAMPLES, "reserved_bytes", 0),
                   ==, 64);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/database/cut-short", test_cut_short);
  g_test_add_func ("/database/rows-after-damage-are-kept", test_rows_after_damage_are_kept);
  g_test_add_func ("/database/lost-descriptions-leave-the-work",
                   test_lost_descriptions_leave_the_work);
  g_test_add_func ("/database/lost-names-tell-no-level", test_lost_names_tell_no_level);
  g_test_add_func ("/database/unreadable-files-are-named", test_unreadable_files_are_named);
  g_test_add_func ("/database/random-damage", test_random_damage);
  g_test_add_func ("/database/nothing-of-the-file-is-run", test_nothing_of_the_file_is_run);
  g_test_add_func ("/database/absurd-values", test_absurd_values);
  g_test_add_func ("/database/log-is-applied", test_log_is_applied);
  g_test_add_func ("/database/private-copy", test_private_copy);
  g_test_add_func ("/database/working-databases-are-not-opened",
                   test_working_databases_are_not_opened);
  g_test_add_func ("/database/waiting-databases-hold-few-descriptors",
                   test_waiting_databases_hold_few_descriptors);
  g_test_add_func ("/database/unknown-process-memory-is-not-zero",
                   test_unknown_process_memory_is_not_zero);
  return g_test_run ();
}
