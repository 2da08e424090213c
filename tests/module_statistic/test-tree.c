/* The folded tree and its outliers, on models whose times are known. */
#include "scene.h"

#include "sdk/sample/sample.h"

#define DIMS "[[64, 32], [32, 16]]"
#define LAYERS 6
#define ODD_LAYER 4
#define SLOW_LAYER "module_statistic.slow-layer"

/* Each layer has an addition of 10 us and a Linear of 100 us, but for the odd one's. */
typedef struct {
  int steps;
  int odd_us;
  int odd_step;  /* 0: in all */
  int spread_us; /* each layer's Linear takes this much longer than the one before */
  const char *dims;
  const char *odd_dims;
} Model;

static const char *
write_model (Model model)
{
  Scene scene = { 0 };

  for (int step = 1; step <= model.steps; step++)
    {
      scene_enter (&scene, "ProfilerStep#%d", step);
      scene_enter (&scene, "Net_0");
      for (int layer = 0; layer < LAYERS; layer++)
        {
          gboolean is_odd = layer == ODD_LAYER && (model.odd_step == 0 || model.odd_step == step);

          scene_enter (&scene, "Block_%d", layer);
          scene_operator (&scene, "aten::add", model.dims, 10);
          scene_enter (&scene, "Linear_%d", layer);
          scene_operator (&scene, "aten::mm",
                          is_odd && model.odd_dims != NULL ? model.odd_dims : model.dims,
                          is_odd ? model.odd_us : 100 + layer * model.spread_us);
          scene_leave (&scene);
          scene_leave (&scene);
        }
      scene_leave (&scene);
      scene_operator (&scene, "aten::sum", model.dims, 40);
      scene_leave (&scene);
    }
  return scene_write (&scene, "GPU");
}

static MspTestRun *
analyse (const char *input)
{
  MspTestRun *run = msp_test_run ("--plugins", "module_statistic", input, NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

static void
test_layers_fold_and_add_up (void)
{
  g_autoptr (MspTestRun) run = analyse (write_model ((Model){ 3, 100, .dims = DIMS }));
  JsonObject *tree = msp_test_table (run, "module_statistic", "modules");
  JsonObject *kernels = msp_test_table (run, "module_statistic", "kernels");
  g_autofree char *files = g_build_filename (run->output_dir, "cluster_analysis_output", NULL);

  g_assert_cmpuint (msp_test_row_count (tree), ==, 5);
  g_assert_cmpfloat (figure (tree, "(all)", "total_us"), ==, 700);
  g_assert_cmpfloat (figure (tree, "· Net_0", "self_us"), ==, 0);
  g_assert_cmpfloat (figure (tree, "· · Block ×6", "total_us"), ==, 660);
  g_assert_cmpfloat (figure (tree, "· · Block ×6", "self_us"), ==, 60);
  g_assert_cmpfloat (figure (tree, "· · · Linear ×6", "forward_us"), ==, 600);
  g_assert_cmpfloat (figure (tree, "· (outside any module)", "other_us"), ==, 40);
  g_assert_cmpfloat (figure (kernels, "Block/Linear ×6", "calls"), ==, 6);
  g_assert_null (msp_test_finding (run, SLOW_LAYER));
  g_assert_false (g_file_test (files, G_FILE_TEST_EXISTS));
}

static void
test_row_limit_keeps_the_totals (void)
{
  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "module_statistic", "--set", "module_statistic.max_modules=2",
                    write_model ((Model){ 1, 100, .dims = DIMS }), NULL);
  JsonObject *tree = msp_test_table (run, "module_statistic", "modules");

  g_assert_cmpint (msp_test_find_row (tree, "module", "· · · Linear ×6"), ==, -1);
  g_assert_cmpfloat (figure (tree, "· · · (1 more)", "total_us"), ==, 600);
}

static void
test_slow_layer_is_named_once (void)
{
  g_autoptr (MspTestRun) run = analyse (write_model ((Model){ 3, 250, .dims = DIMS }));
  JsonObject *finding = msp_test_finding (run, SLOW_LAYER);

  g_assert_cmpstr (json_node_get_string (msp_test_evidence (finding, "module")), ==,
                   "Net_0/Block_4/Linear_4");
  g_assert_cmpfloat (json_object_get_double_member (finding, "recoverable_us"), ==, 150);
  /* The other is the summary. */
  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (run->report, "findings")),
                    ==, 2);
}

static void
test_noise_is_no_slow_layer (void)
{
  const Model models[] = {
    { 3, 900, .odd_step = 2, .dims = DIMS },
    { 3, 110, .dims = DIMS },
    { 3, 330, .spread_us = 40, .dims = DIMS },
    { 3, 400, .dims = DIMS, .odd_dims = "[[64, 32], [32, 64]]" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (models); i++)
    {
      g_autoptr (MspTestRun) run = analyse (write_model (models[i]));

      g_assert_nonnull (msp_test_finding (run, "module_statistic.heaviest"));
      g_assert_null (msp_test_finding (run, SLOW_LAYER));
    }
}

static void
test_doubtful_outliers_ask_for_data (void)
{
  g_autoptr (MspTestRun) once = analyse (write_model ((Model){ 1, 250, .dims = DIMS }));
  g_autoptr (MspTestRun) shapeless = analyse (write_model ((Model){ 3, 250 }));

  g_assert_cmpstr (json_object_get_string_member (msp_test_finding (once, SLOW_LAYER), "severity"),
                   ==, "info");
  g_assert_null (msp_test_finding (shapeless, SLOW_LAYER));
  g_assert_nonnull (msp_test_diagnostic (shapeless, "module_statistic.no-shapes"));
}

static void
test_without_modules_says_what_to_collect (void)
{
  Scene scene = { 0 };

  scene_operator (&scene, "aten::mm", DIMS, 10);

  g_autoptr (MspTestRun) run =
      msp_test_run ("-m", "module_statistic", "-d", scene_write (&scene, "GPU"), NULL);
  msp_test_assert_exit (run, 3);
  assert_contains (run->err, "with_stack");
}

/* The usual patch names each range after the module's class alone. */
static void
test_markers_give_the_tree_of_frames (void)
{
  const char *database = NULL;
  const char *job = write_database_job (4, &database);
  g_autoptr (MspTestRun) frames = analyse (job);

  add_ranges (database, "Module",
              "SELECT startNs, endNs, globalTid, 'My' || rtrim (substr (value, 12), '_0123456789')"
              " AS text FROM PYTORCH_API JOIN STRING_IDS s ON s.id = name"
              " WHERE value LIKE 'nn.Module: %'");

  g_autoptr (MspTestRun) markers = analyse (job);
  JsonObject *expected = msp_test_table (frames, "module_statistic", "modules");
  JsonObject *actual = msp_test_table (markers, "module_statistic", "modules");

  g_assert_cmpuint (msp_test_row_count (actual), ==, msp_test_row_count (expected));
  g_assert_cmpfloat (figure (actual, "· · MyTransformerLayer ×4", "backward_us"), >, 0);
  g_assert_cmpfloat (figure (actual, "· · MyTransformerLayer ×4", "total_us"), ==,
                     figure (expected, "· · TransformerLayer ×4", "total_us"));
  g_assert_null (msp_test_finding (markers, SLOW_LAYER));
}

static void
test_file_rows_merge_equal_calls (void)
{
  Scene scene = { 0 };

  for (int i = 0; i < 3; i++)
    {
      scene_enter (&scene, "Gate_0");
      scene_operator (&scene, "aten::mm", NULL, 10 + i);
      if (i == 2)
        scene_operator (&scene, "aten::add", NULL, 5);
      scene_leave (&scene);
    }

  const char *trace = scene_write (&scene, "GPU");
  g_autoptr (MspTestRun) run = msp_test_run ("-m", "module_statistic", "-d", trace, NULL);
  g_autoptr (MspTestRun) text =
      msp_test_run ("-m", "module_statistic", "-d", trace, "--export_type", "text", NULL);
  g_autofree char *workbook = g_build_filename (
      text->output_dir, "cluster_analysis_output/ModuleStatistic/module_statistic_0.xlsx", NULL);

  g_assert_cmpstr (query_output (run, "SELECT * FROM ModuleStatistic"), ==,
                   "|Gate_0_0|aten::mm|work|21000.0|10500.0|2|0\n"
                   "|Gate_0_1|aten::mm|work|12000.0|12000.0|1|0\n"
                   "|Gate_0_1|aten::add|work|5000.0|5000.0|1|0");
  g_assert_true (g_file_test (workbook, G_FILE_TEST_EXISTS));
}

static void
test_file_rows_have_their_ranks (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *job = msp_test_scratch_dir ();

  options.ranks = 3;
  options.steps = options.layers = 1;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);

  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_KINETO, job, NULL));

  g_autoptr (MspTestRun) run =
      msp_test_run ("-m", "module_statistic,operator_mfu", "-d", job, "--rank_list", "0,2", NULL);

  g_assert_cmpstr (query_output (run, "SELECT DISTINCT rankID FROM ModuleStatistic"), ==, "0\n2");
  g_assert_cmpstr (query_output (run, "SELECT DISTINCT rank_id FROM OperatorMFU"), ==, "0\n2");
}

static void
test_folds_of_one_class_are_told_apart (void)
{
  const char *database;
  g_autoptr (MspTestRun) run = analyse (write_database_job (2, &database));
  JsonObject *modules = msp_test_table (run, "module_statistic", "modules");

  g_assert_cmpint (msp_test_find_row (modules, "module", "· · · Linear_1 ×2"), >=, 0);
  g_assert_cmpint (msp_test_find_row (modules, "module", "· · · Linear ×2"), <, 0);
  g_assert_cmpint (msp_test_find_row (modules, "module", "· · · Attention ×2"), >=, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/module_statistic/tree/layers-fold-and-add-up", test_layers_fold_and_add_up);
  g_test_add_func ("/module_statistic/tree/row-limit-keeps-the-totals",
                   test_row_limit_keeps_the_totals);
  g_test_add_func ("/module_statistic/tree/slow-layer-is-named-once",
                   test_slow_layer_is_named_once);
  g_test_add_func ("/module_statistic/tree/noise-is-no-slow-layer", test_noise_is_no_slow_layer);
  g_test_add_func ("/module_statistic/tree/doubtful-outliers-ask-for-data",
                   test_doubtful_outliers_ask_for_data);
  g_test_add_func ("/module_statistic/tree/without-modules-says-what-to-collect",
                   test_without_modules_says_what_to_collect);
  g_test_add_func ("/module_statistic/tree/markers-give-the-tree-of-frames",
                   test_markers_give_the_tree_of_frames);
  g_test_add_func ("/module_statistic/tree/file-rows-merge-equal-calls",
                   test_file_rows_merge_equal_calls);
  g_test_add_func ("/module_statistic/tree/file-rows-have-their-ranks",
                   test_file_rows_have_their_ranks);
  g_test_add_func ("/module_statistic/tree/folds-of-one-class-are-told-apart",
                   test_folds_of_one_class_are_told_apart);
  return g_test_run ();
}
