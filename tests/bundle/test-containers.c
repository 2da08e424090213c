/* Every kind of container gives the same profiles. */
#include "core/base/error.h"
#include "sdk/sample/sample.h"
#include "tests/bundle/packing.h"
#include "tests/support/run.h"

#define STEP_TABLE "Step,Computing,Communication(Not Overlapped),Free,Stage\n1,15,0,10,25\n"

static const char *const archives[] = { "zip",     "tar", "tar.gz", "tar.xz", "tar.zst",
                                        "tar.bz2", "7z",  "rar4",   "rar5" };
static const char *const compressions[] = { "gz", "xz", "zst", "bz2" };

static void
assert_loads (const char *path, guint ranks, guint rows)
{
  for (guint jobs = 1; jobs <= 3; jobs += 2)
    {
      MspLoadOptions options = msp_load_options_default ();

      options.jobs = jobs;

      g_autoptr (MspLoaded) loaded = msp_test_try_load (path, &options);
      assert_job (loaded, ranks, rows);
    }
}

static void
test_each_archive_is_told_by_content (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (archives); i++)
    assert_loads (save (NULL, "download", pack_job (archives[i], NULL, 3, 500)), 3, 500);
  assert_loads (save (NULL, "wide.zip", pack_job ("zip", "zip64", 3, 50)), 3, 50);
}

static void
test_each_archive_nests_in_each_other (void)
{
  for (guint inner = 0; inner < G_N_ELEMENTS (archives); inner++)
    {
      GBytes *rank =
          pack (archives[inner], NULL, MEMBERS ({ "kernel_details.csv", kernel_table (9) }));

      for (guint outer = 0; outer < G_N_ELEMENTS (archives); outer++)
        assert_loads (
            save (NULL, "job",
                  pack (archives[outer], NULL,
                        MEMBERS ({ "rank0.zip", rank }, { "rank1.tgz", rank }, { "rank2", rank }))),
            3, 9);
    }
}

static void
test_a_lone_compressed_file_is_its_content (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (compressions); i++)
    {
      g_autofree char *name = g_strconcat ("rank0/kernel_details.csv.", compressions[i], NULL);
      GBytes *packed = join_bytes (compress_bytes (compressions[i], kernel_table (3)),
                                   compress_bytes (compressions[i], text_bytes ("Last,900,5\n")));
      const char *dir = msp_test_scratch_dir ();

      assert_loads (save (dir, name, packed), 1, 4);
      assert_loads (dir, 1, 4);
      assert_loads (save (NULL, "a.zip", pack ("zip", NULL, MEMBERS ({ name, packed }))), 1, 4);
    }
}

static void
test_packed_and_plain_files_make_one_profile (void)
{
  GBytes *table = kernel_table (3);
  GBytes *flat = pack ("zip", NULL, MEMBERS ({ "kernel_details.csv", table }));
  const Member parts[] = {
    { "r/ASCEND_PROFILER_OUTPUT/kernel_details.csv.gz", compress_bytes ("gz", table) },
    { "r/ASCEND_PROFILER_OUTPUT/tables.zip", flat },
    { "r/kernel_details.csv.zip", flat },
    { "r/ASCEND_PROFILER_OUTPUT.zip", flat },
    { "r/ASCEND_PROFILER_OUTPUT.tar.gz",
      pack ("tar.gz", NULL, MEMBERS ({ "r/ASCEND_PROFILER_OUTPUT/kernel_details.csv", table })) },
  };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      const Member plain = { "r/step_trace_time.csv", text_bytes (STEP_TABLE) };
      const char *dir = msp_test_scratch_dir ();

      save (dir, plain.name, plain.content);
      save (dir, parts[i].name, parts[i].content);
      assert_loads (dir, 1, 3);
      assert_loads (save (NULL, "a.zip", pack ("zip", NULL, MEMBERS (plain, parts[i]))), 1, 3);
      assert_loads (save (NULL, "a.tgz", pack ("tar.gz", NULL, MEMBERS (parts[i], plain))), 1, 3);
    }
}

static void
test_copies_count_once (void)
{
  const Member old = { "rank0/kernel_details.csv", kernel_table (2) };
  const Member new = { old.name, kernel_table (3) };
  const Member packed = { "rank0/kernel_details.csv.gz", compress_bytes ("gz", old.content) };
  const char *dir = msp_test_scratch_dir ();

  for (guint i = 0; i < 3; i++)
    {
      const char *twice = save (NULL, "a", pack (archives[i], NULL, MEMBERS (old, new)));
      g_autoptr (MspLoaded) loaded = msp_test_load (twice);

      assert_job (loaded, 1, 3);
      g_assert_true (msp_loaded_says (loaded, "bundle.duplicate-name"));
      assert_loads (save (NULL, "a", pack (archives[i], NULL, MEMBERS (new, packed))), 1, 3);
      assert_loads (save (NULL, "a", pack (archives[i], NULL, MEMBERS (packed, new))), 1, 3);
    }

  save (dir, new.name, new.content);
  save (dir, "rank0.zip", pack ("zip", NULL, MEMBERS (old)));

  g_autoptr (MspLoaded) beside = msp_test_load (dir);
  assert_job (beside, 1, 3);
  g_assert_true (msp_loaded_says (beside, "bundle.already-unpacked"));
}

static void
test_names_are_decoded_and_confined (void)
{
  static const char *const cases[][3] = {
    { "zip", "性能 数据/kernel_details.csv", "/a/性能 数据" },
    { "7z", "性能/kernel_details.csv", "/a/性能" },
    { "rar5", "性能/kernel_details.csv", "/a/性能" },
    { "tar", "性能/kernel_details.csv", "/a/性能" },
    /* The second byte of the last character is a backslash. */
    { "zip", "\xd0\xd4\xc4\xdc\xd5\x5c/kernel_details.csv", "/a/性能誠" },
    { "zip", "job\\one\\kernel_details.csv", "/a/job/one" },
    { "tar", "../../up/kernel_details.csv", "/a/up" },
    { "tar", "//top/kernel_details.csv", "/a/top" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_load (
          save (NULL, "a",
                pack (cases[i][0], NULL,
                      MEMBERS ({ cases[i][1], kernel_table (3) },
                               { "__MACOSX/._kernel_details.csv", text_bytes ("junk") },
                               { "notes.txt", text_bytes ("slow since Monday") }))));

      assert_job (loaded, 1, 3);
      g_assert_cmpstr (g_strrstr (msp_model_profile (loaded->model, 0)->source, "/a/"), ==,
                       cases[i][2]);
    }
}

static void
test_links_are_not_followed (void)
{
  const char *outside = save (NULL, "kernel_details.csv", kernel_table (7));

  for (guint i = 0; i < 3; i++)
    {
      g_autoptr (MspLoaded) loaded =
          msp_test_load (save (NULL, "a",
                               pack (archives[i], NULL,
                                     MEMBERS ({ "rank0/kernel_details.csv", kernel_table (3) },
                                              { "rank1/kernel_details.csv", NULL, outside }))));

      assert_job (loaded, 1, 3);
      g_assert_true (msp_loaded_says (loaded, "bundle.links"));
    }
}

static void
test_a_workbook_is_not_opened_as_an_archive (void)
{
  GBytes *book = pack ("zip", NULL,
                       MEMBERS ({ "[Content_Types].xml", text_bytes ("<Types/>") },
                                { "rank1/kernel_details.csv", kernel_table (3) }));
  g_autoptr (MspLoaded) loaded = msp_test_try_load (save (NULL, "book.zip", book), NULL);

  g_assert_error (loaded->error, MSP_ERROR, MSP_ERROR_INPUT);
}

static void
test_waiting_on_disk_changes_nothing (void)
{
  const char *dir = msp_test_scratch_dir ();
  MspSampleOptions job = msp_sample_defaults ();
  g_autoptr (MspSample) sample = msp_sample_new (&job, NULL);
  MspLoadOptions options = msp_load_options_default ();

  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, dir, NULL));
  options.memory_budget_bytes = 1;

  g_autofree char *archive = msp_test_pack (dir, "job.tar.gz", TRUE);
  g_autoptr (MspLoaded) plain = msp_test_load (dir);
  g_autoptr (MspLoaded) shelved = msp_test_try_load (archive, &options);

  g_assert_no_error (shelved->error);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (plain, shelved, table);
}

static void
test_standard_input_and_pipes (void)
{
  static const char *const scripts[] = {
    "cat \"$1\" | \"$0\" sql - -e 'SELECT count(*) * 1001 FROM kernels'",
    "cat \"$1\" | \"$0\" sql /dev/stdin -e 'SELECT count(*) * 1001 FROM kernels'",
  };
  GBytes *inputs[] = { pack_job ("zip", NULL, 2, 6), pack_job ("tar.gz", NULL, 2, 6),
                       pack_job ("7z", NULL, 2, 6), kernel_table (12) };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (inputs); i++)
    {
      const char *command[] = {
        "/bin/sh", "-c", scripts[i % 2], msp_test_program (), save (NULL, "a", inputs[i / 2]), NULL
      };
      g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);

      msp_test_assert_exit (run, 0);
      g_assert_nonnull (strstr (run->out, "12012"));
    }
}

static const char *
give_passphrase (G_GNUC_UNUSED const char *path, gpointer passphrase)
{
  return passphrase;
}

static MspLoaded *
load_with (const char *path, const char *passphrase)
{
  MspLoadOptions options = msp_load_options_default ();

  options.passphrase = give_passphrase;
  options.passphrase_data = (char *)passphrase;
  return msp_test_try_load (path, &options);
}

static void
test_encrypted_zips (void)
{
  static const char *const ciphers[] = { "encryption=zipcrypt", "encryption=aes256" };

  for (guint i = 0; i < G_N_ELEMENTS (ciphers); i++)
    {
      const char *dir = msp_test_scratch_dir ();
      const char *path = save (dir, "job.zip", pack_job ("zip", ciphers[i], 3, 20));
      g_autoptr (MspLoaded) right = load_with (path, PASSPHRASE);
      g_autoptr (MspLoaded) wrong = load_with (path, "guess");
      g_autoptr (MspLoaded) missing = load_with (path, NULL);
      g_autoptr (MspLoaded) in_folder = load_with (dir, NULL);
      g_autoptr (MspTestRun) run = msp_test_run (
          "--passphrase-file", save (NULL, "key", text_bytes (PASSPHRASE "\r\n")), path, NULL);

      assert_job (right, 3, 20);
      assert_refused (wrong, MSP_ERROR_INPUT, "passphrase is wrong");
      assert_refused (missing, MSP_ERROR_INPUT, "--passphrase-file");
      assert_refused (in_folder, MSP_ERROR_INPUT, "--passphrase-file");
      msp_test_assert_exit (run, 0);
    }
}

static void
test_what_cannot_be_read_says_so (void)
{
  const struct {
    const char *name;
    GBytes *content;
    const char *cause;
  } cases[] = {
    { "a.rar", pack_job ("rar4", "locked", 1, 3), "encryption" },
    { "a.part1.rar", pack_job ("rar4", "volume", 1, 3), "split" },
    { "a.part1.rar", pack_job ("rar5", "volume", 1, 3), "split" },
    { "a.z01", text_bytes ("PK\x07\x08PK\x03\x04"), "split" },
    { "a.7z.002", text_bytes ("the middle"), "split" },
    { "a.tar.lz4", text_bytes ("\x04\x22\x4d\x18 and so on"), "not supported" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspLoaded) loaded = load_with (save (NULL, cases[i].name, cases[i].content), "x");

      assert_refused (loaded, MSP_ERROR_INPUT, cases[i].name);
      assert_refused (loaded, MSP_ERROR_INPUT, cases[i].cause);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/containers/each-archive-is-told-by-content",
                   test_each_archive_is_told_by_content);
  g_test_add_func ("/containers/each-archive-nests-in-each-other",
                   test_each_archive_nests_in_each_other);
  g_test_add_func ("/containers/a-lone-compressed-file-is-its-content",
                   test_a_lone_compressed_file_is_its_content);
  g_test_add_func ("/containers/packed-and-plain-files-make-one-profile",
                   test_packed_and_plain_files_make_one_profile);
  g_test_add_func ("/containers/copies-count-once", test_copies_count_once);
  g_test_add_func ("/containers/names-are-decoded-and-confined",
                   test_names_are_decoded_and_confined);
  g_test_add_func ("/containers/links-are-not-followed", test_links_are_not_followed);
  g_test_add_func ("/containers/a-workbook-is-not-opened-as-an-archive",
                   test_a_workbook_is_not_opened_as_an_archive);
  g_test_add_func ("/containers/waiting-on-disk-changes-nothing",
                   test_waiting_on_disk_changes_nothing);
  g_test_add_func ("/containers/standard-input-and-pipes", test_standard_input_and_pipes);
  g_test_add_func ("/containers/encrypted-zips", test_encrypted_zips);
  g_test_add_func ("/containers/what-cannot-be-read-says-so", test_what_cannot_be_read_says_so);
  return g_test_run ();
}
