/* The peak and what holds it, from whole and from partial data. */
#include "scene.h"

#include <glib/gstdio.h>

/* Peaks at 1501 MiB in step 2, set by a block of 1 MiB. The next highest peak is 1400 MiB. */
static Scene *
two_peaks (void)
{
  Scene *scene = scene_new (1000);

  scene_sample (scene, "APP", 2000);
  scene_sample (scene, "HCCL", 300);
  scene_release (scene, scene_allocate (scene, "early", 400));
  scene_next_step (scene);

  int large = scene_allocate (scene, "large", 300);
  scene_allocate (scene, "many", 100);
  scene_allocate (scene, "many", 100);
  scene_release (scene, scene_allocate (scene, "tiny", 1));
  scene_release (scene, large);
  return scene;
}

static void
test_holders_are_ranked_by_size (void)
{
  g_autoptr (MspTestRun) run = run_scene (two_peaks (), "memory.top=2");
  JsonObject *peak = expect_finding (run, "memory.peak", "info");

  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "allocated_bytes"), ==, 1501);
  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "process_bytes"), ==, 2000);
  g_assert_cmpint (json_node_get_int (cell (run, "peaks", 0, "step")), ==, 2);
  g_assert_cmpstr (json_node_get_string (msp_test_evidence (peak, "operator")), ==, "large");
  g_assert_cmpfloat (holder_mib (run, "many", "size_bytes"), ==, 200);
  g_assert_cmpfloat (holder_mib (run, "(others)", "size_bytes"), ==, 1);
  g_assert_cmpfloat (holder_mib (run, "(older than the capture)", "size_bytes"), ==, 1000);
  g_assert_cmpfloat (holder_mib (run, "large", "saving_bytes"), ==, 101);
  g_assert_cmpstr (json_node_get_string (cell (run, "components", 0, "component")), ==, "HCCL");
  g_assert_cmpfloat (cell_mib (run, "components", 0, "at_peak_bytes"), ==, 300);
}

static void
test_short_timeline_keeps_the_peak (void)
{
  g_autoptr (MspTestRun) run = run_scene (two_peaks (), "memory.timeline.max_rank_rows=2");

  g_assert_cmpuint (msp_test_row_count (msp_test_table (run, "memory", "timeline")), ==, 2);
  g_assert_cmpfloat (cell_mib (run, "timeline", 0, "allocated_bytes"), ==, 1000);
  g_assert_cmpfloat (cell_mib (run, "timeline", 1, "allocated_bytes"), ==, 1501);
  g_assert_cmpfloat (cell_mib (run, "timeline", 1, "process_bytes"), ==, 2000);
}

static const char *
write_two_peaks_without (const char *file_name)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *tables = scene_write (two_peaks (), dir, 0);
  g_autofree char *path = g_build_filename (tables, file_name, NULL);

  g_assert_cmpint (g_remove (path), ==, 0);
  return dir;
}

static void
test_blocks_alone_give_the_peak (void)
{
  const char *dir = write_two_peaks_without ("memory_record.csv");
  g_autoptr (MspTestRun) run = run_memory (dir, NULL);
  g_autoptr (MspTestRun) first = msp_test_run ("--plugins", "memory", "--steps", "1", dir, NULL);

  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "allocated_bytes"), ==, 1501);
  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "older_bytes"), ==, 1000);
  g_assert_cmpfloat (cell_mib (first, "peaks", 0, "allocated_bytes"), ==, 1400);
}

static void
test_totals_alone_name_no_holder (void)
{
  g_autoptr (MspTestRun) run = run_memory (write_two_peaks_without ("operator_memory.csv"), NULL);

  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "allocated_bytes"), ==, 1501);
  g_assert_true (json_node_is_null (cell (run, "peaks", 0, "older_bytes")));
  g_assert_null (msp_test_table (run, "memory", "holders"));
  g_assert_nonnull (msp_test_diagnostic (run, "memory.no-blocks"));
}

static MspTestRun *
run_on_file (const char *name, const char *contents)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, name, contents));
  return msp_test_run ("--plugins", "memory", "--format", "json", dir, NULL);
}

static void
test_sizes_alone_are_summed (void)
{
  g_autoptr (MspTestRun) run =
      run_on_file ("operator_memory.csv", "Name,Size(KB),Allocation Time(us),Release Time(us)\n"
                                          "a,2048,10,30\nb,1024,20,\nc,1024,40,50\n"
                                          "cann::workspace,9216,21,22\nabsurd,9e15,23,\n");

  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "allocated_bytes"), ==, 3);
  g_assert_cmpstr (json_node_get_string (cell (run, "peaks", 0, "basis")), ==, "blocks");
  g_assert_true (json_node_is_null (cell (run, "peaks", 0, "reserved_bytes")));
  g_assert_true (json_node_is_null (cell (run, "peaks", 0, "older_bytes")));
}

static void
test_static_plan_peaks_where_lifetimes_meet (void)
{
  g_autoptr (MspTestRun) run = run_on_file (
      "static_op_mem.csv", "Op Name,Model Name,Graph ID,Node Index Start,Node Index End,Size(KB)\n"
                           "weights,0,0,0,4294967295,1024\nconv,0,0,1,3,4096\nrelu,0,0,3,5,2048\n"
                           "pool,0,0,4,6,3072\nTOTAL,0,0,1,4294967295,10240\nother,0,1,0,9,5120\n");
  JsonObject *plan = expect_finding (run, "memory.static-plan", "info");

  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "allocated_bytes"), ==, 7);
  g_assert_cmpint (json_node_get_int (msp_test_evidence (plan, "peak_node")), ==, 3);
  g_assert_cmpstr (json_node_get_string (msp_test_evidence (plan, "operator")), ==, "conv");
  g_assert_cmpfloat (cell_mib (run, "graphs", 1, "peak_bytes"), ==, 5);
}

static void
test_process_alone_is_reported (void)
{
  g_autoptr (MspTestRun) run =
      run_on_file ("memory_record.csv",
                   "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB)\nAPP,10,,900\n");

  expect_finding (run, "memory.peak", "info");
  g_assert_cmpfloat (cell_mib (run, "peaks", 0, "process_bytes"), ==, 900);
  g_assert_true (json_node_is_null (cell (run, "peaks", 0, "allocated_bytes")));
  g_assert_nonnull (msp_test_diagnostic (run, "memory.no-allocator"));
}

static void
test_without_data_it_says_what_to_collect (void)
{
  g_autoptr (MspTestRun) run =
      run_on_file ("kernel_details.csv", "Name,Start Time(us),Duration(us)\nAdd,10,5\n");
  JsonObject *plugin = msp_test_plugin (run, "memory");

  g_assert_cmpstr (json_object_get_string_member (plugin, "status"), ==, "skipped");
  g_assert_nonnull (strstr (json_object_get_string_member (plugin, "reason"), "profile_memory"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/holders-are-ranked-by-size", test_holders_are_ranked_by_size);
  g_test_add_func ("/memory/short-timeline-keeps-the-peak", test_short_timeline_keeps_the_peak);
  g_test_add_func ("/memory/blocks-alone-give-the-peak", test_blocks_alone_give_the_peak);
  g_test_add_func ("/memory/totals-alone-name-no-holder", test_totals_alone_name_no_holder);
  g_test_add_func ("/memory/sizes-alone-are-summed", test_sizes_alone_are_summed);
  g_test_add_func ("/memory/static-plan-peaks-where-lifetimes-meet",
                   test_static_plan_peaks_where_lifetimes_meet);
  g_test_add_func ("/memory/process-alone-is-reported", test_process_alone_is_reported);
  g_test_add_func ("/memory/without-data-it-says-what-to-collect",
                   test_without_data_it_says_what_to_collect);
  return g_test_run ();
}
