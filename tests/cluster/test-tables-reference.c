/* `cluster -m all` on real captures against what msprof-analyze wrote for them, cell by cell.
 * Where that is wrong, the expected cells are first set to the right values. */
#include "tests/cluster/output-cells.h"
#include "tests/support/support.h"

#include <stdlib.h>

typedef struct {
  const char *name;
  const char *input;
  const char *omitted_file;
  void (*correct) (Cells *expected);
} Case;

static void
set (Cells *cells, char *key, const char *value)
{
  g_hash_table_insert (cells, key, g_strdup (value));
}

/* Without distributed_args the indexes are unknown, not 0. The paths were made relative. */
static void
correct_alexnet_database (Cells *expected)
{
  static const char *const indexes[] = { "dp_index", "pp_index", "tp_index" };

  for (int rank = 0; rank < 2; rank++)
    {
      char *key = g_strdup_printf ("RankDeviceMap/%d|3538958389648580163/profilePath", rank);
      g_autofree char *relative =
          g_build_filename ("profiles", cells_text (expected, "%s", key), NULL);
      g_autofree char *path = msp_test_shared_path (relative);
      g_autofree char *absolute = realpath (path, NULL);

      set (expected, key, absolute);
      for (gsize i = 0; i < G_N_ELEMENTS (indexes); i++)
        set (expected, g_strdup_printf ("ClusterStepTraceTime/50|rank|%d/%s", rank, indexes[i]),
             "");
    }
}

static void
add_stage_row (Cells *expected, const char *index, int rank, int other_rank)
{
  static const char *const times[] = {
    "computing",  "communication_not_overlapped",
    "overlapped", "communication",
    "free",       "stage",
    "bubble",     "communication_not_overlapped_and_exclude_receive",
    "preparing",
  };
  const char *const texts[][2] = { { "step", "13" },   { "type", "stage" }, { "index", index },
                                   { "dp_index", "" }, { "pp_index", "" },  { "tp_index", "" } };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    set (expected, g_strdup_printf ("ClusterStepTraceTime/13|stage|%s/%s", index, texts[i][0]),
         texts[i][1]);
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    {
      double longest_us =
          MAX (cells_number (expected, "ClusterStepTraceTime/13|rank|%d/%s", rank, times[i]),
               cells_number (expected, "ClusterStepTraceTime/13|rank|%d/%s", other_rank, times[i]));
      g_autofree char *text = g_strdup_printf ("%.3f", longest_us);

      set (expected, g_strdup_printf ("ClusterStepTraceTime/13|stage|%s/%s", index, times[i]),
           text);
    }
}

/* With databases msprof-analyze overlooks the groups in profiler_metadata.json, and so the stages.
 * Its own result for the text files of the same capture has their names. */
static void
correct_pipeline_database (Cells *expected)
{
  g_autofree char *path =
      msp_test_shared_path ("expected/cluster/all-pipeline-4rank-text/communication_group.json");
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_assert_true (json_parser_load_from_file (parser, path, NULL));

  JsonArray *groups = json_object_get_array_member (
      json_node_get_object (json_parser_get_root (parser)), "comm_group_parallel_info");

  for (guint i = 0; i < json_array_get_length (groups); i++)
    {
      JsonObject *group = json_array_get_object_element (groups, i);
      g_autofree char *row = g_strdup_printf ("CommunicationGroupMapping/%s|%s/",
                                              json_object_get_string_member (group, "type"),
                                              json_object_get_string_member (group, "group_name"));

      set (expected, g_strconcat (row, "group_id", NULL),
           json_object_get_string_member (group, "group_id"));
      set (expected, g_strconcat (row, "pg_name", NULL),
           json_object_get_string_member (group, "pg_name"));
    }
  add_stage_row (expected, "(0,1)", 0, 1);
  add_stage_row (expected, "(2,3)", 2, 3);
}

/* A copy of @input that lacks the files named @omitted. */
static char *
copy_without (const char *input, const char *omitted)
{
  char *copy = g_build_filename (msp_test_scratch_dir (), "input", NULL);
  const char *command[] = {
    "sh",    "-ec", "cp -R \"$1\" \"$2\"; chmod -R u+w \"$2\"; find \"$2\" -name \"$3\" -delete",
    "sh",    input, copy,
    omitted, NULL,
  };
  g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);

  msp_test_assert_exit (run, 0);
  return copy;
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *input_name = g_build_filename ("profiles", self->input, NULL);
  g_autofree char *expected_name = g_build_filename ("expected/cluster", self->name, NULL);
  g_autofree char *input = msp_test_shared_path (input_name);

  if (input == NULL)
    return;

  g_autofree char *copy = self->omitted_file ? copy_without (input, self->omitted_file) : NULL;
  g_autofree char *expected_dir = msp_test_shared_path (expected_name);
  g_autoptr (MspTestRun) run =
      msp_test_run ("cluster", "-m", "all", "-d", copy != NULL ? copy : input, NULL);
  g_autoptr (Cells) actual = cells_of_run (run);
  g_autoptr (Cells) expected = cells_read (expected_dir);

  if (self->correct != NULL)
    self->correct (expected);
  cells_assert_equal (actual, expected);
}

/* The metadata names both ends of the link, so it stays although one of them was not sent. */
static void
test_link_to_an_absent_member (void)
{
  g_autofree char *input = msp_test_shared_path ("profiles/pipeline-4rank");

  if (input == NULL)
    return;

  g_autoptr (MspTestRun) run =
      msp_test_run ("cluster", "-d", input, "--rank_list", "0,2,3", "--layout", "text", NULL);
  g_autoptr (Cells) cells = cells_of_run (run);

  g_assert_cmpfloat (cells_number (cells, "cluster_communication_matrix.json/(0,)/step13/"
                                          "Total Op Info@5862276114690318097/0-1/Transit Size(MB)"),
                     ==, 1127.44704);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "all-alexnet-text-l2", "alexnet-text-l2" },
    { "all-alexnet-text-l0", "alexnet-text-l0" },
    { "all-alexnet-db-l2", "alexnet-db-l2", .correct = correct_alexnet_database },
    { "all-alexnet-db-l0", "alexnet-db-l0", .correct = correct_alexnet_database },
    { "all-pipeline-4rank", "pipeline-4rank", .correct = correct_pipeline_database },
    { "all-pipeline-4rank-text", "pipeline-4rank", "analysis.db" },
    { "all-legacy-2rank", "legacy-2rank" },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/cluster/reference/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/cluster/reference/link-to-an-absent-member", test_link_to_an_absent_member);
  return g_test_run ();
}
