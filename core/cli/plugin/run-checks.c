/* The checks that run an analyzer. */
#include "core/cli/plugin/subject.h"
#include "core/host/selection.h"
#include "core/report/report.h"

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
      msp_check_results (subject, model, outcome, blamed);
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
  if (subject->undeclared_analyzer != NULL)
    msp_verdicts_fail (subject->verdicts, "undeclared-analyzer",
                       MSP_FIELDS ({ "name", msp_text (subject->undeclared_analyzer) }));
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
