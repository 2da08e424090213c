/* When a slowdown is seen, and when findings are told. */
#include "core/live/monitor/history.h"
#include "core/readers/msmonitor/step-marks.h"
#include "tests/monitor/suites.h"

#define MAX_STEPS 64

/* Steps vary by up to @jitter, and each 50th is a checkpoint's. */
static void
add_steps (MspPace *pace, GRand *random, guint first, guint count, double jitter, guint first_slow)
{
  double steps_ns[MAX_STEPS];

  for (guint i = 0; i < count; i++)
    steps_ns[i] = 1e9 * g_rand_double_range (random, 1 - jitter, 1 + jitter)
                  * (first + i >= first_slow ? 1.2 : 1) * ((first + i) % 50 == 49 ? 8 : 1);
  msp_pace_add_window (pace, steps_ns, count);
}

static void
test_noise_is_no_slowdown (void)
{
  static const guint step_counts[] = { 1, 2, 3, 6, 30 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint k = 0; k < G_N_ELEMENTS (step_counts); k++)
    {
      MspPace pace = { 0 };

      for (guint window = 0; window < 400; window++)
        {
          add_steps (&pace, random, window * step_counts[k], step_counts[k], 0.15, G_MAXUINT);
          g_assert_false (pace.is_slow);
        }
    }
}

static void
test_slowdown_within_two_windows (void)
{
  static const guint step_counts[] = { 1, 3, 6, 30 };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint k = 0; k < G_N_ELEMENTS (step_counts); k++)
    for (guint count = step_counts[k], phase = 0; phase < count; phase++)
      {
        guint onset = count < 6 ? 20 : 3;
        MspPace pace = { 0 };

        for (guint window = 0; window < onset + 10; window++)
          {
            add_steps (&pace, random, window * count, count, 0.03, onset * count + phase);
            if (window != onset)
              g_assert_cmpint (pace.is_slow, ==, window > onset);
          }
        add_steps (&pace, random, 0, count, 0.01, G_MAXUINT);
        g_assert_false (pace.is_slow);
      }
}

static void
note_change (MspChangeKind kind, G_GNUC_UNUSED const MspTracked *tracked, gpointer letter)
{
  *(char *)letter = "ACX"[kind];
}

/* A window for each letter: the finding is `h`igh, `l`ow, `i`nfo or, for `2`, low on another rank.
 * For `.` it is absent, and for the others it is absent because the analyzer `F`ailed or was
 * `S`kipped, its `R`ank was silent, or no `K`ernels came. In `D` it is high, but records were
 * dropped. Returns a letter for each: `A`ppeared, `C`hanged, `X` for cleared, or `.`. */
static char *
track (const char *windows)
{
  g_autoptr (MspCatalogue) catalogue = msp_catalogue_new ("en");
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (gint32));
  MspTracker *tracker = msp_tracker_new ();
  char *told = g_strnfill (strlen (windows), '.');
  static const gint32 both[] = { 1, 2 };

  for (gsize i = 0; windows[i] != '\0'; i++)
    {
      char letter = windows[i];
      g_autoptr (GPtrArray) outcomes =
          g_ptr_array_new_with_free_func ((GDestroyNotify)msp_outcome_free);
      MspOutcome *outcome = msp_outcome_new ("acme", "1");
      MspLiveWindow window = { .ranks = ranks,
                               .kinds = letter != 'K',
                               .is_incomplete = letter == 'D' };
      MspFinding finding = {
        .id = "acme.rule", .title = "Slow", .ranks = &both[letter == '2'], .n_ranks = 1
      };

      finding.severity = strchr ("hD", letter) != NULL ? MSP_SEVERITY_HIGH : letter != 'i';
      g_array_set_size (ranks, 0);
      g_array_append_vals (ranks, &both[letter == 'R'], letter == 'R' ? 1 : 2);
      if (strchr ("hli2D", letter) != NULL)
        g_ptr_array_add (outcome->findings, g_memdup2 (&finding, sizeof finding));
      if (letter == 'F' || letter == 'S')
        msp_outcome_end (outcome, letter == 'F' ? MSP_OUTCOME_FAILED : MSP_OUTCOME_SKIPPED, "no",
                         NULL, 0);
      g_ptr_array_add (outcomes, outcome);

      g_autoptr (MspReport) report = msp_report_new (catalogue, NULL, NULL, outcomes);

      msp_tracker_update (tracker, &window, report, note_change, &told[i]);
    }
  msp_tracker_free (tracker);
  return told;
}

static void
test_tracking (void)
{
  static const char *const cases[][2] = {
    { "hhh....", "A....X." },
    { "l...l...ll...", ".........A..X" },
    { "l.l.l..l.l..ll", "..A..........." },
    { "h...h...h......", "A..XA.........X" },
    { "llhlh22", ".AC...C" },
    { "hiii", "A..X" },
    { "hFFFSSSRRRKKKDDD...", "A.................X" },
    { "DDD", "..." },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *told = track (cases[i][0]);

      g_assert_cmpstr (told, ==, cases[i][1]);
    }
}

static void
test_history_is_bounded (void)
{
  MspRunHistory *history = msp_run_history_new ();
  gint64 record_count = 0;

  for (gint64 i = 0; i < 5000; i++)
    msp_run_history_add (history, &(MspLiveWindow){ i, i + 1, 3 }, NULL);
  for (guint i = 0; i < history->rows->len; i++)
    record_count += g_array_index (history->rows, MspHistoryRow, i).record_count;
  g_assert_cmpuint (history->rows->len, <=, 1024);
  g_assert_cmpint (record_count, ==, 15000);
  msp_run_history_free (history);
}

static void
test_step_names (void)
{
  static const struct {
    const char *name;
    const char *word;
    gint32 step; /* -1 for no step mark */
  } cases[] = {
    { "step 3", NULL, 3 },     { "ProfilerStep#12", NULL, 12 }, { "Step", NULL, MSP_NULL_I32 },
    { "step_fn", NULL, -1 },   { "optimizer step", NULL, -1 },  { "step 3 forward", NULL, -1 },
    { "Batch:7", "batch", 7 }, { "step 7", "batch", -1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      gint32 step = 0;
      gboolean is_mark = msp_step_mark_parse (msp_slice (cases[i].name), cases[i].word, &step);

      g_assert_cmpint (is_mark ? step : -1, ==, cases[i].step);
    }
}

void
add_finding_tests (void)
{
  g_test_add_func ("/findings/noise-is-no-slowdown", test_noise_is_no_slowdown);
  g_test_add_func ("/findings/slowdown-within-two-windows", test_slowdown_within_two_windows);
  g_test_add_func ("/findings/appear-and-clear", test_tracking);
  g_test_add_func ("/findings/history-is-bounded", test_history_is_bounded);
  g_test_add_func ("/findings/step-names", test_step_names);
}
