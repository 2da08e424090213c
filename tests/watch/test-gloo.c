/* A real producer: two ranks of PyTorch on CPUs, watched while they train. MSPROF_TORCH_PYTHON
 * names a Python that has PyTorch; without it, these are skipped. */
#include "core/live/watch/entry.h"
#include "tests/watch/fixtures.h"

#include <string.h>

#define N_CAPTURES 3

typedef struct {
  const char *name;
  int slow_rank;
  const char *cause;
  const char *flag; /* may be NULL */
} Case;

static GSubprocess *
start_rank (const Case *which, int rank, const char *meeting_path, const char *traces_dir)
{
  g_autoptr (GError) error = NULL;
  GSubprocess *process = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE, &error, g_getenv ("MSPROF_TORCH_PYTHON"),
      SOURCE_DIR "/gloo_job.py", "--rank", rank == 0 ? "0" : "1", "--meet", meeting_path,
      "--traces", traces_dir, "--captures", G_STRINGIFY (N_CAPTURES), "--slow",
      rank == which->slow_rank ? which->cause : "none", which->flag, NULL);

  g_assert_no_error (error);
  return process;
}

/* A busy machine can hold any rank up for a step or two, and that is then rightly reported. */
static void
check_verdict (const Case *which, JsonObject *report)
{
  g_autoptr (GPtrArray) findings = msp_entry_objects (report, "findings");
  guint n_steady = 0;

  for (guint i = 0; i < findings->len; i++)
    {
      JsonObject *evidence = json_object_get_object_member (findings->pdata[i], "evidence");

      if (!g_str_equal (msp_entry_text (findings->pdata[i], "id"), "cluster.late-rank"))
        continue;
      g_test_message ("%s: %s", msp_entry_text (evidence, "pattern"),
                      msp_entry_text (findings->pdata[i], "title"));
      if (!g_str_equal (msp_entry_text (evidence, "pattern"), "steady"))
        continue;
      n_steady++;
      g_assert_cmpfloat (msp_entry_number (evidence, "late_rank"), ==, which->slow_rank);
      g_assert_cmpstr (msp_entry_text (evidence, "cause"), ==, which->cause);
    }
  g_assert_cmpuint (n_steady, ==, which->slow_rank >= 0);
}

static void
test_job (gconstpointer data)
{
  if (g_getenv ("MSPROF_TORCH_PYTHON") == NULL)
    {
      g_test_skip ("MSPROF_TORCH_PYTHON names no Python with PyTorch");
      return;
    }

  const char *out = msp_test_scratch_dir ();
  g_autofree char *traces = g_build_filename (msp_test_scratch_dir (), "traces", NULL);
  g_autofree char *meeting = g_build_filename (msp_test_scratch_dir (), "meeting", NULL);
  g_autoptr (GSubprocess) watcher = start_program ((const char *[]){
      "watch", traces, "-o", out, "--interval=0.02", "--count", G_STRINGIFY (N_CAPTURES), NULL });
  g_autoptr (GSubprocess) first = start_rank (data, 0, meeting, traces);
  g_autoptr (GSubprocess) second = start_rank (data, 1, meeting, traces);
  gboolean has_trained =
      g_subprocess_wait_check (first, NULL, NULL) && g_subprocess_wait_check (second, NULL, NULL);

  if (!has_trained)
    {
      g_subprocess_force_exit (second);
      g_subprocess_force_exit (watcher);
    }
  g_assert_true (has_trained);
  g_assert_true (g_subprocess_wait_check (watcher, NULL, NULL));

  g_autoptr (JsonObject) index = read_json (out, "index.json");

  g_assert_cmpuint (count_captures (index), ==, N_CAPTURES);
  for (guint i = 0; i < N_CAPTURES; i++)
    {
      JsonObject *entry = capture_at (index, i);
      g_autofree char *ranks = msp_entry_ranks (entry, "ranks");
      g_autofree char *dir = g_build_filename (out, msp_entry_text (entry, "report"), NULL);
      g_autoptr (JsonObject) report = read_json (dir, "report.json");

      g_assert_cmpstr (ranks, ==, "0,1");
      g_assert_cmpfloat (msp_entry_number (entry, "revision"), ==, 1);
      g_assert_cmpfloat (msp_entry_number (entry, "damage_count"), ==, 0);
      g_assert_true (i == 0 || msp_entry_number (entry, "baseline_capture") == i);
      check_verdict (data, report);
    }
}

void
add_gloo_tests (void)
{
  static const Case cases[] = {
    { "/gloo/no-rank-is-slow", -1 },
    { "/gloo/rank-0-computes-longer", 0, "compute" },
    { "/gloo/rank-1-loads-slowly", 1, "data-loading", "--gzip" },
    { "/gloo/rank-0-sleeps", 0, "host", "--gzip" },
    { "/gloo/rank-1-sleeps", 1, "host" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].name, &cases[i], test_job);
}
