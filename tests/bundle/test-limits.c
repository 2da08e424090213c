/* Passing a limit is a refusal that names its flag; raising the limit lets the input through. */
#include "core/base/error.h"
#include "tests/bundle/packing.h"
#include "tests/support/run.h"

static void
assert_limit (const char *path, const char *too_low, const char *enough)
{
  g_autoptr (MspTestRun) refused = msp_test_run ("--limit", too_low, path, NULL);
  g_autoptr (MspTestRun) passed = msp_test_run ("--limit", enough, path, NULL);
  g_autofree char *flag = g_strconcat ("--limit ", too_low, NULL);

  msp_test_assert_exit (refused, 3);
  g_assert_nonnull (strstr (refused->err, path));
  g_assert_nonnull (strstr (refused->err, flag));
  g_assert_cmpstr (strchr (refused->err, '\n'), ==, "\n");
  msp_test_assert_exit (passed, 0);
}

static void
test_unpacked_size (void)
{
  assert_limit (save (NULL, "a.zip", pack_job ("zip", NULL, 3, 100)), "unpacked-bytes=4000",
                "unpacked-bytes=6000");
  assert_limit (save (NULL, "a.gz", compress_bytes ("gz", kernel_table (100))),
                "unpacked-bytes=1000", "unpacked-bytes=2000");
}

static void
test_entries (void)
{
  GBytes *inner = pack_job ("zip", NULL, 2, 3);

  assert_limit (save (NULL, "a.tgz", pack_job ("tar.gz", NULL, 3, 3)), "entries=2", "entries=3");
  assert_limit (save (NULL, "a.zip", pack ("zip", NULL, MEMBERS ({ "b.zip", inner }))), "entries=2",
                "entries=3");
}

static void
test_depth (void)
{
  GBytes *archive = pack_job ("tar.gz", NULL, 1, 3);
  GBytes *lone = kernel_table (3);

  for (int i = 0; i < 2; i++)
    archive = pack ("zip", NULL, MEMBERS ({ "inner", archive }));
  for (int i = 0; i < 4; i++)
    lone = compress_bytes ("gz", lone);
  assert_limit (save (NULL, "a.zip", archive), "archive-depth=2", "archive-depth=3");
  assert_limit (save (NULL, "a.gz", lone), "archive-depth=2", "archive-depth=3");
}

static void
test_expansion (void)
{
  g_autofree char *blank_lines = g_strnfill (4 << 20, '\n');
  GBytes *table = join_bytes (kernel_table (3), text_bytes (blank_lines));
  GBytes *zip = pack ("zip", NULL, MEMBERS ({ "kernel_details.csv", table }));
  const char *paths[] = { save (NULL, "a.zip", zip),
                          save (NULL, "a.gz", compress_bytes ("gz", zip)),
                          save (NULL, "a.zst", compress_bytes ("zst", table)) };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      /* However well it packs, it is small enough to pass. */
      g_autoptr (MspLoaded) loaded = msp_test_load (paths[i]);

      assert_job (loaded, 1, 3);
      assert_limit (paths[i], "expansion-ratio=5", "expansion-ratio=10");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/limits/unpacked-size", test_unpacked_size);
  g_test_add_func ("/limits/entries", test_entries);
  g_test_add_func ("/limits/depth", test_depth);
  g_test_add_func ("/limits/expansion", test_expansion);
  return g_test_run ();
}
