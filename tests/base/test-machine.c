#include "core/base/machine.h"
#include "tests/support/support.h"

static void
test_lowest_limit_above_counts (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "jobs/memory.max", "4096\n"));
  g_free (msp_test_write_file (dir, "jobs/7/memory.max", "8192\n"));
  g_free (msp_test_write_file (dir, "jobs/7/task/memory.max", "max\n"));
  g_free (msp_test_write_file (dir, "others/memory.max", "max\n"));
  g_assert_cmpuint (msp_cgroup_limit_bytes ("0::/jobs/7/task\n", dir), ==, 4096);
  g_assert_cmpuint (msp_cgroup_limit_bytes ("0::/others\n", dir), ==, G_MAXUINT64);
  g_assert_cmpuint (msp_cgroup_limit_bytes ("nonsense\n\n", dir), ==, G_MAXUINT64);
}

static void
test_container_sees_its_group_at_the_top (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "memory/memory.limit_in_bytes", "1048576\n"));
  g_assert_cmpuint (msp_cgroup_limit_bytes ("5:pids:/a\n4:memory:/docker/a:b\n0::/\n", dir), ==,
                    1048576);
  g_assert_cmpuint (msp_cgroup_limit_bytes ("5:pids:/a\n", dir), ==, G_MAXUINT64);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/machine/lowest-limit-above-counts", test_lowest_limit_above_counts);
  g_test_add_func ("/machine/container-sees-its-group-at-the-top",
                   test_container_sees_its_group_at_the_top);
  return g_test_run ();
}
