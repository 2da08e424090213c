/* `fuzz-unpack INPUT FOLDER` turns an input of the folder targets into files for msprof-host. */
#include "tests/fuzz/folder.h"

int
main (int argc, char **argv)
{
  g_autofree char *bytes = NULL;
  gsize size_bytes = 0;

  if (argc != 3 || !g_file_get_contents (argv[1], &bytes, &size_bytes, NULL))
    {
      g_printerr ("Usage: fuzz-unpack INPUT FOLDER\n");
      return 2;
    }
  fuzz_folder_unpack ((MspSlice){ bytes, size_bytes }, argv[2]);
  return 0;
}
