/* Each finding where it belongs, and not on what merely looks like it. */
#include "scene.h"

#include "sdk/sample/sample.h"

static MspTestRun *
run_on_job (const MspSampleOptions *options, MspSampleFormat format)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSample) sample = msp_sample_new (options, &error);

  g_assert_no_error (error);
  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);
  return run_memory (path, NULL);
}

static const char *
evidence_text (JsonObject *finding, const char *name)
{
  return json_node_get_string (msp_test_evidence (finding, name));
}

static void
assert_only_rank (JsonObject *finding, int rank)
{
  JsonArray *ranks = json_object_get_array_member (finding, "ranks");

  g_assert_cmpuint (json_array_get_length (ranks), ==, 1);
  g_assert_cmpint (json_array_get_int_element (ranks, 0), ==, rank);
}

static void
test_planted_leak_is_found (void)
{
  static const MspSampleFormat formats[] = { MSP_SAMPLE_TEXT, MSP_SAMPLE_DB, MSP_SAMPLE_KINETO };
  MspSampleOptions options = msp_sample_defaults ();

  options.fault.name = "memory-leak";
  options.fault.rank = 1;
  for (int i = 0; i < (int)G_N_ELEMENTS (formats); i++)
    {
      options.steps = 3 + 2 * i;
      options.fault.first_step = 1 + i;
      options.fault.size = 2 + 10 * i;

      g_autoptr (MspTestRun) run = run_on_job (&options, formats[i]);
      JsonObject *leak = expect_finding (run, "memory.leak", "medium");

      assert_only_rank (leak, 1);
      g_assert_cmpfloat (evidence_mib (leak, "per_step_bytes"), ==, options.fault.size);
      g_assert_cmpfloat (cell_mib (run, "leaks", 0, "per_step_bytes"), ==, options.fault.size);
      g_assert_cmpstr (evidence_text (leak, "operator"), ==, "aten::linalg_vector_norm");
      g_assert_true (g_str_has_suffix (evidence_text (leak, "source"), "gradient_norm"));
    }
}

static void
test_steady_job_is_calm (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.pipeline_parallel = 2;
  options.microbatches = 2;
  options.steps = 6;

  g_autoptr (MspTestRun) run = run_on_job (&options, MSP_SAMPLE_TEXT);
  assert_calm (run);
  g_assert_null (msp_test_diagnostic (run, "memory.few-steps"));
}

/* In each step `keep` allocates for good, and `output` replaces its block of the step before. */
static Scene *
steps_that_keep (const int *kept_mib, const int *output_mib, int count)
{
  Scene *scene = scene_new (1000);
  int output = -1;

  for (int i = 0; i < count; i++)
    {
      if (i > 0)
        scene_next_step (scene);
      if (output >= 0)
        scene_release (scene, output);
      output = scene_allocate (scene, "output", output_mib != NULL ? output_mib[i] : 50);
      if (kept_mib != NULL && kept_mib[i] > 0)
        scene_allocate (scene, "keep", kept_mib[i]);
    }
  return scene;
}

static void
test_what_only_looks_like_a_leak (void)
{
  static const int warm_up[] = { 500, 200, 0 };
  static const int filled_cache[] = { 9, 9, 9, 9, 0, 0, 0, 0, 0 };
  static const int longer_batches[] = { 10, 20, 30 };
  static const int varying_batches[] = { 10, 40, 20, 30, 25, 50, 60 };
  Scene *scenes[] = {
    steps_that_keep (warm_up, NULL, G_N_ELEMENTS (warm_up)),
    steps_that_keep (warm_up, longer_batches, G_N_ELEMENTS (warm_up)),
    steps_that_keep (filled_cache, NULL, G_N_ELEMENTS (filled_cache)),
    steps_that_keep (NULL, longer_batches, G_N_ELEMENTS (longer_batches)),
    steps_that_keep (NULL, varying_batches, G_N_ELEMENTS (varying_batches)),
  };

  for (size_t i = 0; i < G_N_ELEMENTS (scenes); i++)
    {
      g_autoptr (MspTestRun) run = run_scene (scenes[i], NULL);

      assert_calm (run);
    }
}

static void
test_leak_is_measured_past_warm_up (void)
{
  static const int kept[] = { 500, 300, 8, 8, 8, 8 };
  g_autoptr (MspTestRun) run =
      run_scene (steps_that_keep (kept, NULL, G_N_ELEMENTS (kept)), "memory.capacity_gib=4");
  JsonObject *leak = expect_finding (run, "memory.leak", "high");

  g_assert_cmpfloat (evidence_mib (leak, "per_step_bytes"), ==, 8);
  g_assert_cmpfloat (evidence_mib (leak, "operator_per_step_bytes"), ==, 8);
  g_assert_cmpstr (evidence_text (leak, "operator"), ==, "keep");
  g_assert_cmpint (json_node_get_int (msp_test_evidence (leak, "steps_until_full")), ==,
                   (4096 - 1882) / 8);
}

static void
test_leak_of_every_third_step_is_averaged (void)
{
  static const int kept[] = { 0, 30, 0, 0, 30, 0, 0, 30, 0, 0, 30 };
  g_autoptr (MspTestRun) run = run_scene (steps_that_keep (kept, NULL, G_N_ELEMENTS (kept)), NULL);

  g_assert_cmpfloat (evidence_mib (expect_finding (run, "memory.leak", "medium"), "per_step_bytes"),
                     ==, 10);
}

static void
test_leak_shows_under_varying_batches (void)
{
  static const int kept[] = { 4, 4, 4, 4, 4, 4, 4, 4, 4, 4 };
  static const int outputs[] = { 10, 90, 20, 70, 10, 80, 30, 60, 20, 90 };
  g_autoptr (MspTestRun) run =
      run_scene (steps_that_keep (kept, outputs, G_N_ELEMENTS (kept)), NULL);
  JsonObject *leak = expect_finding (run, "memory.leak", "medium");

  g_assert_cmpfloat (evidence_mib (leak, "per_step_bytes"), ==, 4);
  g_assert_cmpstr (evidence_text (leak, "operator"), ==, "keep");
}

static void
test_growing_tensor_is_no_leak (void)
{
  static const int cache[] = { 10, 20, 30, 40, 50, 60 };
  g_autoptr (MspTestRun) run =
      run_scene (steps_that_keep (NULL, cache, G_N_ELEMENTS (cache)), NULL);

  g_assert_null (msp_test_finding (run, "memory.leak"));
  g_assert_cmpfloat (evidence_mib (expect_finding (run, "memory.growth", "low"), "per_step_bytes"),
                     ==, 10);
}

static Scene *
spike_beside (int other_peak_mib)
{
  Scene *scene = scene_new (1000);

  for (int step = 0; step < 2; step++)
    {
      int lasting = scene_allocate (scene, "activation", other_peak_mib);

      scene_wait (scene, 50);
      scene_release (scene, lasting);
      scene_release (scene, scene_allocate (scene, "spike", 900));
      scene_next_step (scene);
    }
  return scene;
}

static void
test_temporary_saves_down_to_the_next_peak (void)
{
  g_autoptr (MspTestRun) run = run_scene (spike_beside (600), NULL);
  g_autoptr (MspTestRun) futile = run_scene (spike_beside (890), NULL);
  JsonObject *finding = expect_finding (run, "memory.temporaries", "info");

  g_assert_cmpfloat (evidence_mib (finding, "temporary_bytes"), ==, 900);
  g_assert_cmpfloat (evidence_mib (finding, "saving_bytes"), ==, 300);
  g_assert_cmpstr (evidence_text (finding, "operator"), ==, "spike");
  g_assert_null (msp_test_finding (futile, "memory.temporaries"));
}

static Scene *
reserve_of (int first_mib, int then_mib)
{
  Scene *scene = scene_new (1000);

  scene_reserve (scene, first_mib);
  scene_allocate (scene, "first", 500);
  scene_reserve (scene, then_mib);
  scene_allocate (scene, "second", 500);
  return scene;
}

static void
test_fragmentation_needs_proof_to_warn (void)
{
  g_autoptr (MspTestRun) growing = run_scene (reserve_of (3500, 4000), NULL);
  g_autoptr (MspTestRun) full = run_scene (reserve_of (3500, 4000), "memory.capacity_gib=4");
  g_autoptr (MspTestRun) resting = run_scene (reserve_of (4000, 4000), NULL);
  g_autoptr (MspTestRun) snug = run_scene (reserve_of (2100, 2100), NULL);

  g_assert_cmpfloat (
      evidence_mib (expect_finding (growing, "memory.fragmentation", "low"), "saving_bytes"), ==,
      2000);
  expect_finding (full, "memory.fragmentation", "medium");
  expect_finding (full, "memory.capacity", "info");
  expect_finding (resting, "memory.fragmentation", "info");
  g_assert_null (msp_test_finding (snug, "memory.fragmentation"));
}

static MspTestRun *
run_with_capacity (const char *setting)
{
  Scene *scene = reserve_of (3000, 3000);

  scene_allocate (scene, "third", 1000);
  scene_sample (scene, "APP", 4000);
  return run_scene (scene, setting);
}

static void
test_capacity_counts_the_whole_process (void)
{
  g_autoptr (MspTestRun) full = run_with_capacity ("memory.capacity_gib=4");
  g_autoptr (MspTestRun) roomy = run_with_capacity ("memory.capacity_gib=8");
  g_autoptr (MspTestRun) unknown = run_with_capacity (NULL);
  g_autoptr (MspTestRun) wrong = run_with_capacity ("memory.capacity_gib=2");

  g_assert_cmpfloat (
      evidence_mib (expect_finding (full, "memory.capacity", "medium"), "needed_bytes"), ==, 4000);
  assert_calm (roomy);
  assert_calm (unknown);
  g_assert_nonnull (msp_test_diagnostic (unknown, "memory.capacity-unknown"));
  assert_calm (wrong);
  g_assert_nonnull (msp_test_diagnostic (wrong, "memory.capacity-too-small"));
}

static MspTestRun *
run_on_four_ranks (const int *peaks_mib, int stages)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *layout = g_strdup_printf (
      "{\"distributed_args\": {\"pipeline_model_parallel_size\": %d, \"world_size\": 4}}", stages);

  for (int rank = 0; rank < 4; rank++)
    {
      Scene *scene = scene_new (0);

      scene_allocate (scene, "weights", peaks_mib[rank]);

      g_autofree char *tables = scene_write (scene, dir, rank);
      g_autofree char *root = g_path_get_dirname (tables);
      if (stages > 0)
        g_free (msp_test_write_file (root, "profiler_metadata.json", layout));
    }
  return run_memory (dir, NULL);
}

static void
test_ranks_are_compared_within_their_stage (void)
{
  static const int one_high[] = { 4000, 4100, 6000, 4000 };
  static const int by_stage[] = { 6000, 6000, 4000, 4000 };
  g_autoptr (MspTestRun) peers = run_on_four_ranks (one_high, 1);
  g_autoptr (MspTestRun) stages = run_on_four_ranks (by_stage, 2);
  g_autoptr (MspTestRun) unknown = run_on_four_ranks (by_stage, 0);
  JsonObject *finding = expect_finding (peers, "memory.imbalance", "low");

  assert_only_rank (finding, 2);
  g_assert_cmpfloat (evidence_mib (finding, "gap_bytes"), ==, 2000);
  g_assert_cmpfloat (evidence_mib (finding, "saving_bytes"), ==, 1900);
  g_assert_cmpfloat (evidence_mib (msp_test_finding (peers, "memory.peak"), "allocated_bytes"), ==,
                     6000);
  g_assert_cmpfloat (
      evidence_mib (expect_finding (stages, "memory.imbalance", "info"), "gap_bytes"), ==, 2000);
  assert_calm (stages);
  assert_calm (unknown);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/planted-leak-is-found", test_planted_leak_is_found);
  g_test_add_func ("/memory/steady-job-is-calm", test_steady_job_is_calm);
  g_test_add_func ("/memory/what-only-looks-like-a-leak", test_what_only_looks_like_a_leak);
  g_test_add_func ("/memory/leak-is-measured-past-warm-up", test_leak_is_measured_past_warm_up);
  g_test_add_func ("/memory/leak-of-every-third-step-is-averaged",
                   test_leak_of_every_third_step_is_averaged);
  g_test_add_func ("/memory/leak-shows-under-varying-batches",
                   test_leak_shows_under_varying_batches);
  g_test_add_func ("/memory/growing-tensor-is-no-leak", test_growing_tensor_is_no_leak);
  g_test_add_func ("/memory/temporary-saves-down-to-the-next-peak",
                   test_temporary_saves_down_to_the_next_peak);
  g_test_add_func ("/memory/fragmentation-needs-proof-to-warn",
                   test_fragmentation_needs_proof_to_warn);
  g_test_add_func ("/memory/capacity-counts-the-whole-process",
                   test_capacity_counts_the_whole_process);
  g_test_add_func ("/memory/ranks-are-compared-within-their-stage",
                   test_ranks_are_compared_within_their_stage);
  return g_test_run ();
}
