/* The accuracy trial: does the first finding name what was planted, and its cost?
 *
 *   test-accuracy [--first SEED] [--jobs COUNT] [--most-ranks COUNT] [--plugins LIST] [--absent]
 *
 * The defaults are a quick subset. Each job that is missed is printed. */
#include "jobs.h"
#include "verdicts.h"

#include <math.h>

static int first_seed = 1;
static int job_count = 16;
static int most_ranks = 8;
static char *plugins;
static gboolean only_absent;

static struct {
  int faulty;
  int named;
  int priced;
  int withheld;
  int withheld_named;
  int healthy;
  int alarmed;
} score;

static gboolean
was_hit (const Job *job, int rank)
{
  for (int step = 1; step <= msp_sample_options (job->sample)->steps; step++)
    if (msp_sample_fault_hits (job->sample, rank, step))
      return TRUE;
  return FALSE;
}

/* A withheld culprit counts only if that very rank is named, as absent. */
static gboolean
names_late_rank (const Job *job, JsonObject *finding)
{
  const MspSampleOptions *options = msp_sample_options (job->sample);
  JsonNode *late_rank = msp_test_evidence (finding, "late_rank");
  int rank = json_node_is_null (late_rank) ? -1 : (int)json_node_get_int (late_rank);
  const char *pattern = options->fault.rank == MSP_SAMPLE_UNSET ? "changing" : "steady";

  if (rank < 0 || rank >= options->ranks || !was_hit (job, rank))
    return FALSE;
  if (options->fault.rank == MSP_SAMPLE_UNSET
      && g_str_equal (evidence_text (finding, "pattern"), "occasional"))
    pattern = "occasional"; /* a pipeline's bubble can hide all turns but one */
  return g_str_equal (evidence_text (finding, "cause"),
                      job->is_withheld[rank] ? "absent" : job->cause)
         && g_str_equal (evidence_text (finding, "pattern"), pattern);
}

static gboolean
names_fault (const Job *job, JsonObject *finding)
{
  const MspSampleFault *fault = &msp_sample_options (job->sample)->fault;
  const char *id = json_object_get_string_member (finding, "id");

  if (g_str_equal (job->cause, "stage"))
    return g_str_equal (id, "cluster.stage-imbalance")
           && evidence_number (finding, "stage") == fault->stage;
  if (g_str_equal (job->cause, "link"))
    return g_str_equal (id, "cluster.slow-link")
           && was_hit (job, (int)evidence_number (finding, "src_rank"))
           && was_hit (job, (int)evidence_number (finding, "dst_rank"));
  return g_str_equal (id, "cluster.late-rank") && names_late_rank (job, finding);
}

static gboolean
score_faulty (const Job *job, JsonObject *first, double cost_us)
{
  gboolean is_withheld = job_lacks_culprit (job);
  gboolean is_named = first != NULL && names_fault (job, first);
  gboolean is_priced = first != NULL && fabs (recoverable_us (first) - cost_us) <= 0.1 * cost_us;

  score.faulty++;
  score.named += is_named;
  score.priced += is_priced;
  score.withheld += is_withheld;
  score.withheld_named += is_withheld && is_named;
  if (!is_named || !is_priced)
    g_print ("# %s%s", is_named ? "" : "misnamed ", is_priced ? "" : "mispriced ");
  return is_named && is_priced;
}

static gboolean
score_healthy (const MspTestRun *run)
{
  gboolean is_alarmed = FALSE;

  for (guint i = 0; finding_at (run, i) != NULL; i++)
    is_alarmed |=
        g_str_equal (json_object_get_string_member (finding_at (run, i), "severity"), "high");
  score.healthy++;
  score.alarmed += is_alarmed;
  if (is_alarmed)
    g_print ("# alarmed ");
  return !is_alarmed;
}

static void
try_job (gconstpointer seed)
{
  Job job = job_draw (GPOINTER_TO_UINT (seed), most_ranks);
  g_autoptr (MspSample) sample = job.sample;
  g_autoptr (MspTestRun) run =
      analyze_sample (sample, job.format, plugins != NULL ? plugins : "advisor");
  JsonObject *first = finding_at (run, 0);
  double cost_us = job.cause != NULL ? (double)msp_sample_mean_fault_cost_ns (sample) / 1e3 : 0;
  g_autofree char *arguments = job_describe (&job);

  if (!(job.cause != NULL ? score_faulty (&job, first, cost_us) : score_healthy (run)))
    g_print ("%u: %s\n#   cost %.0f us, claimed %.0f us: %s\n", GPOINTER_TO_UINT (seed), arguments,
             cost_us, first != NULL ? recoverable_us (first) : 0,
             first != NULL ? json_object_get_string_member (first, "title") : "no finding");
}

static void
test_targets_are_met (void)
{
  g_print ("# %d faulty jobs: %d named, %d priced within 10%%; of %d withheld culprits %d named\n"
           "# %d healthy jobs: %d with a high finding\n",
           score.faulty, score.named, score.priced, score.withheld, score.withheld_named,
           score.healthy, score.alarmed);
  g_assert_cmpint (score.faulty + score.healthy, ==, job_count);
  if (only_absent)
    return;
  g_assert_cmpfloat (score.named, >=, 0.97 * score.faulty);
  g_assert_cmpfloat (score.priced, >=, 0.9 * score.faulty);
  g_assert_cmpfloat (score.alarmed, <=, 0.02 * score.healthy);
}

static gboolean
is_wanted (int seed)
{
  if (!only_absent)
    return TRUE;

  Job job = job_draw ((guint32)seed, most_ranks);
  g_autoptr (MspSample) sample = job.sample;

  return sample != NULL && job_lacks_culprit (&job);
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "first", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first job's seed", "SEED" },
    { "jobs", 0, 0, G_OPTION_ARG_INT, &job_count, "How many jobs", "COUNT" },
    { "most-ranks", 0, 0, G_OPTION_ARG_INT, &most_ranks, "The largest job, from 4 to 64", "COUNT" },
    { "plugins", 0, 0, G_OPTION_ARG_STRING, &plugins, "What to run; advisor brings cluster",
      "LIST" },
    { "absent", 0, 0, G_OPTION_ARG_NONE, &only_absent,
      "Only jobs whose culprit is withheld; no target applies", NULL },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_test_init (&argc, &argv, NULL);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, NULL) || most_ranks < 4
      || most_ranks > JOB_MOST_RANKS)
    {
      g_autofree char *help = g_option_context_get_help (context, TRUE, NULL);

      g_printerr ("%s", help);
      return 2;
    }
  for (int seed = first_seed, count = 0; count < job_count; seed++)
    {
      g_autofree char *name = g_strdup_printf ("/accuracy/job/%d", seed);

      if (!is_wanted (seed))
        continue;
      g_test_add_data_func (name, GINT_TO_POINTER (seed), try_job);
      count++;
    }
  g_test_add_func ("/accuracy/score/targets-are-met", test_targets_are_met);
  return g_test_run ();
}
