/* `msprof-host inspect`, on simulated jobs. */
#include "core/base/locations.h"
#include "core/report/needs.h"
#include "tests/host/rig.h"
#include "tests/sql/commands.h"

static JsonNode *
inspect_as_json (const char *input)
{
  g_autoptr (MspTestRun) run =
      RUN ("inspect", input, "--format", "json", "--plugin-path", rig_plugin_folder ("honest"));
  g_autoptr (GError) error = NULL;
  JsonNode *root = json_from_string (run->out, &error);

  msp_test_assert_exit (run, 0);
  g_assert_no_error (error);
  return root;
}

static void
assert_path (JsonNode *root, const char *path, const char *expected)
{
  g_autoptr (JsonNode) matches = json_path_query (path, root, NULL);
  g_autofree char *text = json_to_string (matches, FALSE);

  g_assert_cmpstr (text, ==, expected);
}

/* The item called @name of the list @key, as compact JSON. */
static char *
find_item (JsonNode *root, const char *key, const char *name)
{
  JsonArray *list = json_object_get_array_member (json_node_get_object (root), key);

  for (guint i = 0; i < json_array_get_length (list); i++)
    if (g_str_equal (
            json_object_get_string_member (json_array_get_object_element (list, i), "name"), name))
      return json_to_string (json_array_get_element (list, i), FALSE);
  g_error ("%s has no %s", key, name);
}

static void
assert_item (JsonNode *root, const char *key, const char *name, const char *part)
{
  g_autofree char *item = find_item (root, key, name);

  assert_has (item, part);
}

static void
test_lists_every_capture_with_its_ranks (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *job = msp_test_scratch_dir ();

  options.ranks = 4;
  options.start_time_s = 1700000000;
  options.withheld = (const int[]){ 1, 3 };
  options.n_withheld = 2;
  write_job (options, MSP_SAMPLE_TEXT, job);
  options.start_time_s += 86400;
  options.n_withheld = 0;
  options.steps = 2;
  write_job (options, MSP_SAMPLE_TEXT, job);

  g_autoptr (JsonNode) root = inspect_as_json (job);
  g_autoptr (MspTestRun) text = RUN ("inspect", job, "--capture", "0");
  g_autoptr (MspTestRun) narrowed = RUN ("inspect", job, "--ranks", "0");

  assert_path (root, "$.captures[*].is_target", "[false,true]");
  assert_path (root, "$.captures[*].ranks", "[[0,2],[0,1,2,3]]");
  assert_path (root, "$.captures[*].absent_ranks", "[[1,3],[]]");
  assert_path (root, "$.captures[*].steps", "[[1,2,3],[1,2]]");
  assert_path (root, "$.captures[0].profiles[*].rows.steps", "[3,3]");
  assert_has (text->out, "*  0  2023-11-14 22:13:");
  assert_has (text->out, "   1  2023-11-15 22:13:");
  assert_has (text->out, "0,2 present; 1,3 absent, of at least 4");
  assert_lacks (narrowed->out, "absent");
}

static void
test_leaves_out_a_capture_of_which_nothing_is_chosen (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *job = msp_test_scratch_dir ();

  options.layers = 1;
  options.withheld = (const int[]){ 1 };
  for (int capture = 0; capture < 3; capture++)
    {
      options.start_time_s = 1700000000 + capture * 86400;
      options.n_withheld = capture == 0;
      write_job (options, MSP_SAMPLE_TEXT, job);
    }

  g_autoptr (MspTestRun) text = RUN ("inspect", job, "--ranks", "1");
  g_autoptr (MspTestRun) json = RUN ("inspect", job, "--ranks=1", "--capture=1", "--format=json");
  g_autoptr (JsonNode) root = json_from_string (json->out, NULL);

  msp_test_assert_exit (text, 0);
  assert_has (text->out, "*  2  2023-11-16");
  assert_path (root, "$.captures[*].capture", "[1,2]");
  assert_item (root, "analyzers", "compare-files", "\"no-baseline\"");
}

static void
test_names_the_switch_for_missing_data (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.level = 0;

  g_autoptr (JsonNode) low =
      inspect_as_json (write_job (options, MSP_SAMPLE_TEXT, msp_test_scratch_dir ()));
  g_autoptr (JsonNode) high = inspect_as_json (write_healthy_job ());
  g_autoptr (JsonNode) gpu = inspect_as_json (
      write_job (msp_sample_defaults (), MSP_SAMPLE_KINETO, msp_test_scratch_dir ()));

  assert_item (low, "data", "kernels", "\"present\"");
  assert_item (low, "data", "peer-waits",
               "\"absent\",\"advice\":\"Collect with profiler_level=Level1");
  assert_item (high, "data", "peer-waits", "\"present\"");
  assert_item (high, "data", "counters", "\"present\"");
  assert_item (gpu, "data", "peer-waits", "\"absent\",\"advice\":null");
}

static void
test_tells_a_file_left_out_from_a_switch_left_off (void)
{
  const char *job = write_healthy_job ();
  const char *remove[] = { "find", job, "-name", "communication_matrix.json", "-delete", NULL };
  g_autoptr (MspTestRun) removal = msp_test_run_command (remove, NULL);
  g_autoptr (JsonNode) root = inspect_as_json (job);

  msp_test_assert_exit (removal, 0);
  assert_item (root, "data", "links", "ask for the whole profile folder");
}

static void
test_judges_analyzers_by_their_needs (void)
{
  const char *job = msp_test_scratch_dir ();
  g_autofree char *steps = msp_test_write_file (
      job, "step_trace_time.csv",
      "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n"
      "1,5,0,0,0,1,6,0\n");
  g_autoptr (JsonNode) lean = inspect_as_json (job);
  g_autoptr (JsonNode) full = inspect_as_json (write_healthy_job ());

  assert_item (lean, "analyzers", "totals", "\"impossible\"");
  assert_item (lean, "analyzers", "totals", "\"name\":\"kernels\"");
  assert_item (lean, "analyzers", "totals", "NPU activity");
  assert_item (full, "analyzers", "totals", "\"possible\"");
}

static void
test_many_ranks_stay_short_and_show_the_odd_one (void)
{
  const char *job = msp_test_scratch_dir ();

  for (int rank = 0; rank < 600; rank += 2)
    {
      g_autofree char *name = g_strdup_printf ("%d\033[2J.pt.trace.json", rank);
      g_autofree char *trace = g_strdup_printf (
          "{\"schemaVersion\": 1, \"distributedInfo\": {\"rank\": %d, \"world_size\": 600},"
          " \"traceEvents\": [{\"ph\": \"X\", \"cat\": \"user_annotation\", \"name\": "
          "\"ProfilerStep#%d\","
          " \"pid\": 1, \"tid\": 1, \"ts\": 10, \"dur\": 9}, {\"ph\": \"X\", \"cat\": \"cpu_op\","
          " \"name\": \"aten::add\", \"pid\": 1, \"tid\": 1, \"ts\": 11, \"dur\": 2}%s",
          rank, rank == 40 ? 8 : 7, rank == 12 ? ", {\"ph" : "]}");

      g_free (msp_test_write_file (job, name, trace));
    }

  g_autoptr (MspTestRun) run = RUN ("inspect", job);
  g_auto (GStrv) lines = g_strsplit (run->out, "\n", -1);

  msp_test_assert_exit (run, 0);
  assert_has (run->out, "(300 in all)");
  assert_has (run->out, "(rank 40)");
  assert_has (run->out, "in rank 12; see the warnings (json.cut-short)");
  assert_has (run->out, "collect with ProfilerActivity.CUDA");
  assert_lacks (run->out, "NPU");
  assert_lacks (run->err, "\033");
  g_assert_cmpuint (g_strv_length (lines), <, 90);
}

static void
test_every_need_has_its_column_and_texts (void)
{
  g_autoptr (MspCatalogue) catalogue =
      msp_catalogue_load (msp_locations_config_dirs (), "en", NULL);

  for (guint i = 0; i < msp_n_needs; i++)
    {
      static const char *const groups[] = { "data", "enables", "collect.ascend" };

      g_assert_cmpint (msp_table_find_column (msp_needs[i].table, msp_needs[i].column), >=, 0);
      for (guint group = 0; group < G_N_ELEMENTS (groups); group++)
        {
          g_autofree char *id = g_strdup_printf ("inspect.%s.%s", groups[group], msp_needs[i].name);

          g_assert_nonnull (msp_catalogue_lookup (catalogue, id));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/inspect/lists-every-capture-with-its-ranks",
                   test_lists_every_capture_with_its_ranks);
  g_test_add_func ("/inspect/leaves-out-a-capture-of-which-nothing-is-chosen",
                   test_leaves_out_a_capture_of_which_nothing_is_chosen);
  g_test_add_func ("/inspect/names-the-switch-for-missing-data",
                   test_names_the_switch_for_missing_data);
  g_test_add_func ("/inspect/tells-a-file-left-out-from-a-switch-left-off",
                   test_tells_a_file_left_out_from_a_switch_left_off);
  g_test_add_func ("/inspect/judges-analyzers-by-their-needs",
                   test_judges_analyzers_by_their_needs);
  g_test_add_func ("/inspect/many-ranks-stay-short-and-show-the-odd-one",
                   test_many_ranks_stay_short_and_show_the_odd_one);
  g_test_add_func ("/inspect/every-need-has-its-column-and-texts",
                   test_every_need_has_its_column_and_texts);
  return g_test_run ();
}
