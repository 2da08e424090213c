#include "core/base/config.h"
#include "tests/outputs/support.h"

#include <math.h>

static JsonObject *
export_trace (const char *input, const char *ranks, const char *steps)
{
  g_autoptr (MspTestRun) run =
      msp_test_run ("export", "--trace", "--ranks", ranks, "--steps", steps, input, NULL);
  g_autofree char *path = g_build_filename (run->output_dir, "trace.json", NULL);
  JsonObject *trace = msp_config_read_object (path, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_nonnull (trace);
  return trace;
}

/* A NULL @category stands for all. */
static GPtrArray *
list_slices (JsonObject *trace, const char *category)
{
  JsonArray *events = json_object_get_array_member (trace, "traceEvents");
  GPtrArray *slices = g_ptr_array_new ();

  for (guint i = 0; i < json_array_get_length (events); i++)
    {
      JsonObject *event = json_array_get_object_element (events, i);

      if (json_object_has_member (event, "dur")
          && (category == NULL
              || g_str_equal (json_object_get_string_member (event, "cat"), category)))
        g_ptr_array_add (slices, event);
    }
  return slices;
}

static double
number (JsonObject *slice, const char *name)
{
  return json_object_get_double_member (slice, name);
}

/* Between the two ranks' ends of their last collective, which are one moment in truth. */
static double
last_gap_us (JsonObject *trace)
{
  g_autoptr (GPtrArray) slices = list_slices (trace, "communication");
  JsonObject *one = slices->pdata[slices->len / 2 - 1];
  JsonObject *other = slices->pdata[slices->len - 1];

  g_assert_cmpfloat (number (one, "pid"), !=, number (other, "pid"));
  return number (one, "ts") + number (one, "dur") - number (other, "ts") - number (other, "dur");
}

static void
test_chosen_ranks_share_a_clock_and_show_findings (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.ranks_per_host = 2;
  options.clock_offset_ns = 50000000;
  options.fault.name = "slow-compute";

  g_autofree char *input = write_job (&options, MSP_SAMPLE_TEXT, "job");
  g_autoptr (MspTestRun) analysis = msp_test_run ("--plugins", "cluster", input, NULL);
  JsonNode *offset_us =
      msp_test_cell (msp_test_table (analysis, "cluster", "clocks"), 3, "offset_us");
  g_autoptr (JsonObject) trace = export_trace (input, "0,3", "2");
  g_autoptr (GPtrArray) all = list_slices (trace, NULL);
  g_autoptr (GPtrArray) steps = list_slices (trace, "step");
  g_autoptr (GPtrArray) findings = list_slices (trace, "finding");
  double first_us = INFINITY;
  guint n_late = 0;

  g_assert_cmpfloat (fabs (json_node_get_double (offset_us)), >, 1000);
  g_assert_cmpfloat (fabs (last_gap_us (trace)), <, 100);
  g_assert_cmpuint (steps->len, ==, 2);
  g_assert_cmpstr (json_object_get_string_member (steps->pdata[1], "name"), ==, "Step 2");
  for (guint i = 0; i < all->len; i++)
    first_us = fmin (first_us, number (all->pdata[i], "ts"));
  g_assert_cmpfloat (first_us, ==, 0);
  for (guint i = 0; i < findings->len; i++)
    {
      JsonObject *arguments = json_object_get_object_member (findings->pdata[i], "args");

      if (!g_str_equal (json_object_get_string_member (arguments, "id"), "cluster.late-rank"))
        continue;
      g_assert_cmpfloat (number (findings->pdata[i], "pid"), ==, number (steps->pdata[1], "pid"));
      n_late++;
    }
  g_assert_cmpuint (n_late, ==, 1);
}

static void
test_nanoseconds_and_overlaps_survive (void)
{
  g_autofree char *input =
      msp_test_write_file (msp_test_scratch_dir (), "kernel_details.csv",
                           "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
                           "a,Add,AI_CORE,1750000000000000.001,2.000\n"
                           "b,Add,AI_CORE,1750000000000001.002,2.003\n");
  g_autoptr (MspTestRun) run = msp_test_run ("export", "--trace", input, NULL);
  g_autoptr (MspTestRun) nothing = msp_test_run ("export", "--trace", "--steps=7", input, NULL);
  g_autofree char *text = read_output (run, "trace.json");
  g_autoptr (JsonNode) trace = json_from_string (text, NULL);
  g_autoptr (GPtrArray) kernels = list_slices (json_node_get_object (trace), "compute");

  assert_present (text, "\"ts\":1.001,\"dur\":2.003");
  assert_present (text, "\"zero_ns\":\"1750000000000000001\"");
  g_assert_cmpfloat (number (kernels->pdata[0], "tid"), !=, number (kernels->pdata[1], "tid"));
  msp_test_assert_exit (nothing, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/trace/chosen-ranks-share-a-clock-and-show-findings",
                   test_chosen_ranks_share_a_clock_and_show_findings);
  g_test_add_func ("/trace/nanoseconds-and-overlaps-survive",
                   test_nanoseconds_and_overlaps_survive);
  return g_test_run ();
}
