/* The checks that run an analyzer. */
#include "core/cli/plugin/subject.h"
#include "core/host/selection.h"
#include "core/report/report.h"

#include <math.h>

#define MANY_JOBS 3
#define MAX_COLUMNS_BLAMED 3

/* The name of each scene's check, and of its advice in the catalogue. */
static const char *const scene_names[MSP_N_SCENES] = {
  "input", "text", "database", "gpu", "minimal", "some-ranks", "many-ranks",
};

/* FALSE if the analyzer failed, which is then reported with the advice @name. */
static gboolean
expect_no_failure (MspSubject *subject, const MspOutcome *outcome, const char *name)
{
  g_autofree char *failure = msp_subject_describe_failure (subject, outcome);

  if (failure != NULL)
    msp_verdicts_fail (subject->verdicts, name, MSP_FIELDS ({ "failure", msp_text (failure) }));
  return failure == NULL;
}

static double
longest_step_us (const MspModel *model)
{
  double longest_us = NAN;

  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspBlock *block = msp_model_block (model, i);
      const gint64 *dur_ns = msp_block_values (block, MSP_TABLE_STEPS, "dur_ns");

      for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_STEPS); row++)
        if (dur_ns[row] != MSP_NULL_I64)
          longest_us = fmax (longest_us, (double)dur_ns[row] / 1e3);
    }
  return longest_us;
}

/* The name of what is wrong with @finding, or NULL. */
static const char *
judge_finding (const MspReportFinding *finding, const MspOutcome *outcome, double step_us)
{
  const MspFinding *given = finding->leader;
  MspCell time = given->recoverable_us;
  double time_us = time.type == MSP_TYPE_I64   ? (double)time.as.integer
                   : time.type == MSP_TYPE_F64 ? time.as.real
                                               : 0;
  g_autofree char *texts = g_strconcat (finding->title, " ", finding->remedy, NULL);

  if (*finding->title == '\0' || g_str_equal (finding->title, given->id))
    return "no-title";
  if (g_regex_match_simple ("\\{[a-z_]\\w*(:(ms|%|bytes))?\\}", texts, 0, 0))
    return "unfilled";
  if (time_us < 0 || time_us > step_us)
    return "recoverable";
  if (given->table != NULL && msp_outcome_find_table (outcome, given->table) == NULL)
    return "no-table";
  return NULL;
}

/* @blamed holds the ids that have been reported already. */
static void
check_findings (MspSubject *subject, const MspModel *model, MspOutcome *outcome, GHashTable *blamed)
{
  g_autoptr (GPtrArray) outcomes = g_ptr_array_new ();

  g_ptr_array_add (outcomes, outcome);

  g_autoptr (MspReport) report = msp_report_new (subject->options.catalogue, model, NULL, outcomes);
  double step_us = longest_step_us (model);

  for (guint i = 0; i < report->findings->len; i++)
    {
      const MspReportFinding *finding = report->findings->pdata[i];
      const MspFinding *given = finding->leader;
      const char *fault = judge_finding (finding, outcome, step_us);

      if (fault != NULL && g_hash_table_add (blamed, g_strdup (given->id)))
        msp_verdicts_fail (
            subject->verdicts, fault,
            MSP_FIELDS ({ "id", msp_text (given->id) }, { "title", msp_text (finding->title) },
                        { "remedy", msp_text (finding->remedy) },
                        { "table", msp_text (given->table) }, { "time_us", given->recoverable_us },
                        { "step_us", msp_real (step_us) }));
    }
}

static void
remark_if_skipped (MspSubject *subject, const MspOutcome *outcome)
{
  if (outcome == NULL || outcome->status != MSP_OUTCOME_SKIPPED)
    return;

  g_autofree char *reason = msp_reason_to_text (&outcome->reason, subject->options.catalogue);

  if (g_str_equal (outcome->reason.id, "host.skipped"))
    msp_verdicts_fail (subject->verdicts, "no-reason", NULL, 0);
  else
    msp_verdicts_remark (subject->verdicts, subject->options.is_verbose ? "skipped-why" : "skipped",
                         MSP_FIELDS ({ "reason", msp_text (reason) }));
}

/* FALSE if it fails before it has ever worked, since all further checks would say the same.
 * @first_skip gets the reason for which it first skipped a scene. */
static gboolean
check_scenes (MspSubject *subject, char **first_skip)
{
  g_autoptr (GHashTable) blamed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (MspScene scene = 0; scene < MSP_N_SCENES; scene++)
    {
      const MspModel *model = msp_scenes_model (subject->scenes, scene);

      if (model == NULL)
        continue;

      g_autoptr (MspOutcome) outcome = msp_subject_run (subject, model, 1);

      msp_verdicts_begin (subject->verdicts, scene_names[scene]);
      if (!expect_no_failure (subject, outcome, scene_names[scene])
          && subject->base == MSP_N_SCENES)
        return FALSE;
      check_findings (subject, model, outcome, blamed);
      remark_if_skipped (subject, outcome);
      msp_verdicts_end (subject->verdicts);
      if (outcome->status == MSP_OUTCOME_SKIPPED && *first_skip == NULL)
        *first_skip = msp_reason_to_text (&outcome->reason, subject->options.catalogue);
      if (outcome->status == MSP_OUTCOME_OK)
        {
          subject->base = MIN (subject->base, scene);
          subject->values[scene] = msp_values_new (outcome);
        }
    }
  return TRUE;
}

static void
check_empty (MspSubject *subject)
{
  g_autoptr (MspOutcome) outcome =
      msp_subject_run_variant (subject, &(MspVariant){ .is_empty = TRUE });

  if (expect_no_failure (subject, outcome, "empty"))
    remark_if_skipped (subject, outcome);
}

static void
check_partial (MspSubject *subject)
{
  MspTableSet kept =
      msp_tables_with_owners (subject->analyzer->needed_tables) | MSP_TABLE_BIT (MSP_TABLE_STEPS);
  const struct {
    const char *name;
    MspVariant variant;
  } cases[] = {
    { "only-needed", { .lost_tables = ~kept } },
    { "uneven", { .lost_tables = ~MSP_TABLE_BIT (MSP_TABLE_STEPS), .spares_some = TRUE } },
    { "anonymous", { .is_anonymous = TRUE } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspOutcome) outcome = msp_subject_run_variant (subject, &cases[i].variant);

      if (!expect_no_failure (subject, outcome, cases[i].name))
        return;
    }
}

static MspTableSet
readable_tables (const MspSubject *subject)
{
  const GPtrArray *items = subject->selection->items;

  /* It comes after all that it depends on. */
  return ((const MspSelected *)items->pdata[items->len - 1])->tables;
}

/* What went wrong, or NULL. */
static char *
judge_nulls (const MspSubject *subject, const MspOutcome *outcome)
{
  char *failure = msp_subject_describe_failure (subject, outcome);

  if (failure != NULL || outcome == NULL)
    return failure;

  g_autoptr (MspValues) values = msp_values_new (outcome);
  g_autofree char *trace = msp_values_find_null_trace (values, subject->values[subject->base]);

  return trace != NULL ? msp_catalogue_format (subject->options.catalogue, "kit.check.null-trace",
                                               MSP_FIELDS ({ "value", msp_text (trace) }))
                       : NULL;
}

static gboolean
blame_column (MspSubject *subject, MspTableId table, guint column)
{
  static const char *const nulls[] = {
    [MSP_TYPE_I32] = "MSP_NULL_I32",   [MSP_TYPE_I64] = "MSP_NULL_I64", [MSP_TYPE_F64] = "NaN",
    [MSP_TYPE_TEXT] = "MSP_NULL_TEXT", [MSP_TYPE_ROW] = "MSP_NO_ROW",
  };
  const MspTableSchema *schema = msp_table_schema (table);
  MspVariant variant = { .null_tables = MSP_TABLE_BIT (table), .null_column = (int)column };
  g_autoptr (MspOutcome) outcome = msp_subject_run_variant (subject, &variant);
  g_autofree char *failure = judge_nulls (subject, outcome);

  if (failure != NULL)
    msp_verdicts_fail (subject->verdicts, "null-column",
                       MSP_FIELDS ({ "table", msp_text (schema->name) },
                                   { "column", msp_text (schema->columns[column].name) },
                                   { "null", msp_text (nulls[schema->columns[column].type]) },
                                   { "failure", msp_text (failure) }));
  return failure != NULL;
}

/* All columns at once first. Taking them one by one names the culprit, and gets past a test of one
 * column that makes the analyzer skip the profile. */
static void
check_nulls (MspSubject *subject)
{
  MspVariant variant = { .null_tables = readable_tables (subject),
                         .null_column = MSP_EVERY_COLUMN };
  g_autoptr (MspOutcome) outcome = msp_subject_run_variant (subject, &variant);
  g_autofree char *failure = judge_nulls (subject, outcome);
  guint n_blamed = 0;

  if (outcome == NULL || (failure == NULL && outcome->status == MSP_OUTCOME_OK))
    return;
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    for (guint column = 0; column < msp_table_schema (table)->n_columns; column++)
      if ((variant.null_tables & MSP_TABLE_BIT (table)) && msp_column_may_be_null (table, column)
          && n_blamed < MAX_COLUMNS_BLAMED)
        n_blamed += blame_column (subject, table, column);
  if (failure != NULL && n_blamed == 0)
    msp_verdicts_fail (subject->verdicts, "nulls", MSP_FIELDS ({ "failure", msp_text (failure) }));
}

static gboolean
expect_same (MspSubject *subject, const MspValues *first, const MspModel *model, guint jobs,
             const char *name)
{
  g_autoptr (MspOutcome) outcome = msp_subject_run (subject, model, jobs);
  g_autoptr (MspValues) second = msp_values_new (outcome);
  g_autofree char *difference = msp_values_find_difference (first, second);

  if (difference != NULL)
    msp_verdicts_fail (
        subject->verdicts, name,
        MSP_FIELDS ({ "difference", msp_text (difference) }, { "jobs", msp_int (jobs) }));
  return difference == NULL;
}

/* FALSE if its results vary, so that comparing them tells nothing. */
static gboolean
check_jobs (MspSubject *subject)
{
  const MspModel *base = msp_scenes_model (subject->scenes, subject->base);
  const MspModel *many = msp_scenes_model (subject->scenes, MSP_SCENE_MANY_RANKS);
  const MspValues *on_base = subject->values[subject->base];
  const MspValues *on_many = subject->values[MSP_SCENE_MANY_RANKS];

  return expect_same (subject, on_base, base, 1, "unsteady")
         && expect_same (subject, on_base, base, MANY_JOBS, "jobs")
         && (on_many == NULL || expect_same (subject, on_many, many, MANY_JOBS, "jobs"));
}

/* With MSP_ANALYZER_SKIMS it has declared that it does without some columns of a database. */
static void
check_skimming (MspSubject *subject)
{
  const MspValues *in_full = subject->values[MSP_SCENE_DATABASE];

  if (in_full == NULL || !msp_selection_skims (subject->selection))
    return;

  g_autoptr (MspModel) model =
      msp_scenes_skim (subject->scenes, MSP_SCENE_DATABASE,
                       msp_selection_tables (subject->selection), &subject->error);

  if (model != NULL)
    expect_same (subject, in_full, model, 1, "skims");
}

static void
report_undeclared (MspSubject *subject)
{
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    if (subject->undeclared & MSP_TABLE_BIT (table))
      msp_verdicts_fail (subject->verdicts, "undeclared",
                         MSP_FIELDS ({ "table", msp_text (msp_table_schema (table)->name) }));
}

static void
check_variants (MspSubject *subject)
{
  static const struct {
    const char *name;
    void (*run) (MspSubject *subject);
  } checks[] = { { "empty", check_empty }, { "partial", check_partial }, { "nulls", check_nulls } };

  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    {
      msp_verdicts_begin (subject->verdicts, checks[i].name);
      checks[i].run (subject);
      if (subject->error != NULL)
        return;
      msp_verdicts_end (subject->verdicts);
    }
}

void
msp_check_runs (MspSubject *subject)
{
  MspVerdicts *verdicts = subject->verdicts;
  g_autofree char *first_skip = NULL;

  subject->base = MSP_N_SCENES;
  if (!check_scenes (subject, &first_skip))
    return;
  if (subject->base == MSP_N_SCENES)
    {
      msp_verdicts_begin (verdicts, "declarations");
      report_undeclared (subject);
      msp_verdicts_begin (verdicts, "empty, partial, nulls, jobs");
      msp_verdicts_leave_untried (verdicts, "never-ran",
                                  MSP_FIELDS ({ "reason", msp_text (first_skip) }));
      return;
    }
  check_variants (subject);
  if (subject->error != NULL)
    return;
  msp_verdicts_begin (verdicts, "jobs");

  gboolean is_steady = check_jobs (subject);

  msp_verdicts_end (verdicts);
  msp_verdicts_begin (verdicts, "declarations");
  report_undeclared (subject);
  if (is_steady)
    check_skimming (subject);
  if (subject->error == NULL)
    msp_verdicts_end (verdicts);
}
