/* Runs each target on the inputs kept for it: seeds, and those that once found a fault. */
#include "tests/fuzz/targets.h"

static void
test_kept_inputs (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autofree char *folder = g_build_filename (INPUTS_DIR, target->name, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint count = 0;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL; count++)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *bytes = NULL;
      gsize size_bytes = 0;

      g_test_message ("%s", path);
      g_assert_true (g_file_get_contents (path, &bytes, &size_bytes, NULL));
      target->run ((MspSlice){ bytes, size_bytes });
    }
  g_assert_cmpuint (count, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const FuzzTarget *target = fuzz_targets; target->name != NULL; target++)
    {
      g_autofree char *name = g_strconcat ("/fuzz/", target->name, NULL);

      g_test_add_data_func (name, target, test_kept_inputs);
    }
  return g_test_run ();
}
