#include "core/base/huge-pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void
test_growing_array_keeps_its_items (void)
{
  g_autofree guint64 *items = NULL;
  gsize count = 0;

  for (gsize capacity = 1000; capacity * sizeof *items < 4 * MSP_HUGE_PAGE_BYTES; capacity *= 3)
    for (items = msp_huge_realloc (items, capacity, sizeof *items); count < capacity; count++)
      items[count] = count;
  for (gsize i = 0; i < count; i++)
    g_assert_true (items[i] == i);
}

/* The neighbours belong to other blocks, which count against the memory budget only once written.
 */
static void
test_file_keeps_its_bytes_and_its_neighbours_holes (void)
{
  const off_t page_bytes = MSP_HUGE_PAGE_BYTES;
  const off_t offsets[] = { page_bytes, 2 * page_bytes - 2, 3 * page_bytes - 4 };
  int file = memfd_create ("test", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  struct stat status;

  g_assert_no_errno (ftruncate (file, 4 * page_bytes));
  for (gsize i = 0; i < G_N_ELEMENTS (offsets); i++)
    g_assert_cmpint (pwrite (file, "kept", 4, offsets[i]), ==, 4);
  msp_huge_allocate_in_file (file, 1, 4 * MSP_HUGE_PAGE_BYTES - 1);

  g_assert_no_errno (fstat (file, &status));
  g_assert_cmpint (status.st_blocks * 512, <=, 2 * page_bytes);
  g_assert_no_errno (fcntl (file, F_ADD_SEALS, F_SEAL_WRITE));
  for (gsize i = 0; i < G_N_ELEMENTS (offsets); i++)
    {
      char text[6] = "";

      g_assert_cmpint (pread (file, text, 5, offsets[i]), ==, 5);
      g_assert_cmpstr (text, ==, "kept");
    }
  close (file);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/huge-pages/growing-array-keeps-its-items", test_growing_array_keeps_its_items);
  g_test_add_func ("/huge-pages/file-keeps-its-bytes-and-its-neighbours-holes",
                   test_file_keeps_its_bytes_and_its_neighbours_holes);
  return g_test_run ();
}
