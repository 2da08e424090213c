/* A damaged container keeps what is sound, and says so once. */
#include "core/base/error.h"
#include "tests/bundle/packing.h"

#define STORED "compression=store"

static MspLoaded *
load_damaged (GBytes *bytes, const char *code, const char *file_ending)
{
  MspLoaded *loaded = msp_test_load (save (NULL, "a", bytes));
  const MspDiagnostic *diagnostic = msp_diagnostics_find (loaded->diagnostics, code);

  g_assert_nonnull (diagnostic);
  g_assert_true (g_str_has_suffix (diagnostic->file, file_ending));
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 1);
  return loaded;
}

static void
assert_whole_ranks (const MspLoaded *loaded, guint count, guint rows)
{
  for (guint i = 0; i < count; i++)
    g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_KERNELS), ==, rows);
}

static void
test_a_cut_keeps_every_row_before_it (void)
{
  static const char *const kinds[][2] = { { "zip", STORED }, { "tar" }, { "rar4" } };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      GBytes *whole = pack_job (kinds[i][0], kinds[i][1], 3, 100);
      gsize cut = offset_of (whole, ",600,5\n", 1);
      g_autoptr (MspLoaded) loaded =
          load_damaged (first_bytes (whole, cut), "bundle.cut-short", "/a");

      g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 2);
      assert_whole_ranks (loaded, 1, 100);
      /* Where sizes follow the data, libarchive holds back what may be the start of them. */
      g_assert_cmpint (msp_loaded_rows (loaded, 1, MSP_TABLE_KERNELS), >=, i == 0 ? 49 : 50);
      g_assert_cmpuint (msp_model_profile (loaded->model, 1)->damage_count, >, 0);
    }
}

static void
test_a_cut_compressed_archive_keeps_its_first_ranks (void)
{
  static const char *const kinds[] = { "zip", "tar.gz", "tar.xz", "tar.zst", "tar.bz2" };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      GBytes *whole = pack_job (kinds[i], NULL, 1, 30000);
      g_autoptr (MspLoaded) loaded = load_damaged (
          first_bytes (whole, g_bytes_get_size (whole) * 9 / 10), "bundle.cut-short", "/a");

      g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_KERNELS), >, i < 3 ? 26000 : 15000);
    }
}

static void
test_a_cut_between_files_is_noticed (void)
{
  GBytes *tar = pack_job ("tar", NULL, 3, 10);
  GBytes *zip = pack_job ("zip", NULL, 3, 10);
  GBytes *rar4 = pack_job ("rar4", NULL, 3, 10);
  GBytes *rar5 = pack_job ("rar5", NULL, 3, 10);
  GBytes *cuts[] = {
    first_bytes (tar, offset_of (tar, "rank2", 0)),
    compress_bytes ("gz", first_bytes (tar, offset_of (tar, "rank2", 0))),
    first_bytes (zip, offset_of (zip, "PK\x03\x04", 2)),
    first_bytes (rar4, offset_of (rar4, ",190,5\n", 1) + strlen (",190,5\n")),
    first_bytes (rar5, offset_of (rar5, ",190,5\n", 1) + strlen (",190,5\n")),
  };

  for (guint i = 0; i < G_N_ELEMENTS (cuts); i++)
    {
      g_autoptr (MspLoaded) loaded = load_damaged (cuts[i], "bundle.cut-short", "/a");

      assert_whole_ranks (loaded, 2, 10);
    }
}

static void
test_a_zip_needs_no_index (void)
{
  GBytes *zip = pack_job ("zip", NULL, 3, 10);
  g_autoptr (MspLoaded) loaded =
      load_damaged (first_bytes (zip, offset_of (zip, "PK\x01\x02", 0)), "bundle.cut-short", "/a");

  assert_whole_ranks (loaded, 3, 10);
}

static void
test_the_index_of_an_inner_zip_is_not_the_outer_one (void)
{
  GBytes *rank = pack ("zip", NULL, MEMBERS ({ "kernel_details.csv", kernel_table (10) }));
  GBytes *job = pack (
      "zip", STORED, MEMBERS ({ "rank0.zip", rank }, { "rank1.zip", rank }, { "rank2.zip", rank }));
  g_autoptr (MspLoaded) loaded =
      load_damaged (first_bytes (job, offset_of (job, "rank2", 0) + 100), "bundle.cut-short", "/a");

  assert_whole_ranks (loaded, 2, 10);
}

static void
test_a_corrupt_file_is_left_out (void)
{
  static const char *const kinds[][2] = { { "zip", STORED }, { "7z", STORED } };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      GBytes *whole = pack_job (kinds[i][0], kinds[i][1], 3, 10);
      g_autoptr (MspLoaded) loaded =
          load_damaged (flip_byte (whole, offset_of (whole, ",150,5\n", 1) + 5),
                        "bundle.file-corrupt", "/a/rank1/kernel_details.csv");

      g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 2);
      assert_whole_ranks (loaded, 2, 10);
      g_assert_true (msp_loaded_says (loaded, "capture.ranks-absent"));
    }
}

static void
test_files_after_a_corrupt_header_are_kept (void)
{
  GBytes *tar = pack_job ("tar", NULL, 3, 10);
  GBytes *zip = pack_job ("zip", NULL, 3, 10);
  GBytes *flipped[] = { flip_byte (tar, offset_of (tar, "rank1", 0)),
                        flip_byte (zip, offset_of (zip, "PK\x03\x04", 1)) };

  for (guint i = 0; i < G_N_ELEMENTS (flipped); i++)
    {
      g_autoptr (MspLoaded) loaded = load_damaged (flipped[i], "bundle.corrupt", "/a");

      assert_whole_ranks (loaded, 2, 10);
    }
}

static void
test_the_gzip_trailer_is_checked (void)
{
  GBytes *lone = compress_bytes ("gz", kernel_table (10));
  GBytes *tar = pack_job ("tar.gz", NULL, 2, 10);
  g_autoptr (MspLoaded) cut =
      load_damaged (first_bytes (lone, g_bytes_get_size (lone) - 8), "bundle.file-cut-short", "/a");
  g_autoptr (MspLoaded) wrong =
      load_damaged (flip_byte (tar, g_bytes_get_size (tar) - 8), "bundle.corrupt", "/a");

  assert_whole_ranks (cut, 1, 10);
  assert_whole_ranks (wrong, 2, 10);
}

static void
test_a_failed_load_names_the_damage (void)
{
  static const char *const kinds[] = { "zip",     "tar", "tar.gz", "tar.xz", "tar.zst",
                                       "tar.bz2", "7z",  "rar4",   "rar5" };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      GBytes *start = first_bytes (pack_job (kinds[i], NULL, 2, 100), i == 1 ? 300 : 40);
      g_autoptr (MspLoaded) loaded = msp_test_try_load (save (NULL, "job.bin", start), NULL);

      assert_refused (loaded, MSP_ERROR_INPUT, "job.bin: ");
      assert_refused (loaded, MSP_ERROR_INPUT, "cut short");
    }
}

/* With checksums all round, a flipped bit either changes no kernel or is reported. */
static void
test_no_flipped_bit_loses_data_silently (void)
{
  static const char *const kinds[] = { "zip", "tar.gz", "tar.xz", "tar.bz2", "7z" };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const char *dir = msp_test_scratch_dir ();

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      GBytes *whole = pack_job (kinds[i], NULL, 2, 10);

      for (guint round = 0; round < 60; round++)
        {
          gsize at = (gsize)g_rand_int_range (random, 0, (gint32)g_bytes_get_size (whole));
          g_autoptr (MspLoaded) loaded =
              msp_test_try_load (save (dir, "a", flip_byte (whole, at)), NULL);

          if (loaded->error != NULL || msp_loaded_damage_count (loaded) > 0)
            continue;
          if (msp_model_total_count (loaded->model) != 2)
            g_error ("%s: byte %" G_GSIZE_FORMAT " lost a rank", kinds[i], at);
          for (guint rank = 0; rank < 2; rank++)
            g_assert_cmpint (
                msp_loaded_total (loaded, rank, MSP_TABLE_KERNELS, "dur_ns", NULL, 0).sum, ==,
                50000);
        }
    }
}

enum {
  LARGE_ROWS = 20000, /* more than one of the inflater's pieces */
  CRC_IN_HEADER = 14,
  CRC_IN_INDEX = 16,
  FLAGS_IN_HEADER = 6,
};

/* As zip(1) writes it: the checksum and sizes in the first header too, and no flag for a trailer.
 */
static GBytes *
move_checksum_to_header (GBytes *zip, gsize header, gsize trailer, guint8 error_bits)
{
  gsize size = 0;
  const guint8 *original = g_bytes_get_data (zip, &size);
  g_autofree guint8 *bytes = g_memdup2 (original, size);

  bytes[header + FLAGS_IN_HEADER] &= (guint8)~8;
  memcpy (bytes + header + CRC_IN_HEADER, bytes + trailer + 4, 12);
  bytes[header + CRC_IN_HEADER] ^= error_bits;

  g_autoptr (GBytes) changed = g_bytes_new (bytes, size);
  return join_bytes (changed, text_bytes (""));
}

static void
test_a_large_deflated_file_is_checked (void)
{
  GBytes *zip = pack_job ("zip", NULL, 2, LARGE_ROWS);
  gsize header = offset_of (zip, "PK\x03\x04", 1);
  gsize trailer = offset_of (zip, "PK\x07\x08", 1);
  /* The index still has the right checksum, so libarchive takes over and finds the file sound. */
  GBytes *bad_trailer = flip_byte (zip, trailer + 4);
  GBytes *sound[] = { zip, bad_trailer, move_checksum_to_header (zip, header, trailer, 0),
                      pack_job ("zip", "zip64", 2, LARGE_ROWS) };
  GBytes *corrupt[] = { flip_byte (bad_trailer, offset_of (zip, "PK\x01\x02", 1) + CRC_IN_INDEX),
                        flip_byte (zip, trailer - 2000), flip_byte (zip, header + 200),
                        move_checksum_to_header (zip, header, trailer, 1) };

  for (guint i = 0; i < G_N_ELEMENTS (sound); i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_load (save (NULL, "a", sound[i]));

      assert_job (loaded, 2, LARGE_ROWS);
    }
  for (guint i = 0; i < G_N_ELEMENTS (corrupt); i++)
    {
      g_autoptr (MspLoaded) loaded =
          load_damaged (corrupt[i], "bundle.file-corrupt", "/a/rank1/kernel_details.csv");

      g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
      assert_whole_ranks (loaded, 1, LARGE_ROWS);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/damage/a-cut-keeps-every-row-before-it", test_a_cut_keeps_every_row_before_it);
  g_test_add_func ("/damage/a-cut-compressed-archive-keeps-its-first-ranks",
                   test_a_cut_compressed_archive_keeps_its_first_ranks);
  g_test_add_func ("/damage/a-cut-between-files-is-noticed", test_a_cut_between_files_is_noticed);
  g_test_add_func ("/damage/a-zip-needs-no-index", test_a_zip_needs_no_index);
  g_test_add_func ("/damage/the-index-of-an-inner-zip-is-not-the-outer-one",
                   test_the_index_of_an_inner_zip_is_not_the_outer_one);
  g_test_add_func ("/damage/a-corrupt-file-is-left-out", test_a_corrupt_file_is_left_out);
  g_test_add_func ("/damage/files-after-a-corrupt-header-are-kept",
                   test_files_after_a_corrupt_header_are_kept);
  g_test_add_func ("/damage/a-large-deflated-file-is-checked",
                   test_a_large_deflated_file_is_checked);
  g_test_add_func ("/damage/the-gzip-trailer-is-checked", test_the_gzip_trailer_is_checked);
  g_test_add_func ("/damage/a-failed-load-names-the-damage", test_a_failed_load_names_the_damage);
  g_test_add_func ("/damage/no-flipped-bit-loses-data-silently",
                   test_no_flipped_bit_loses_data_silently);
  return g_test_run ();
}
