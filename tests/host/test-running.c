#include "tests/host/rig.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

static const MspFinding *
finding_at (const MspOutcome *outcome, guint position)
{
  g_assert_cmpuint (position, <, outcome->findings->len);
  return outcome->findings->pdata[position];
}

static void
assert_totals (const MspOutcome *outcome, int n_ranks)
{
  const MspResultTable *table = msp_outcome_find_table (outcome, "totals");

  g_assert_cmpuint (outcome->tables->len, ==, 1);
  g_assert_cmpuint (table->n_rows, ==, n_ranks);
  for (int rank = 0; rank < n_ranks; rank++)
    {
      g_autofree char *name = g_strdup_printf ("k%d", rank);

      g_assert_cmpint (msp_result_table_cell (table, rank, 0).as.integer, ==, rank);
      g_assert_cmpstr (msp_result_table_cell (table, rank, 1).as.text, ==, name);
      g_assert_cmpfloat (msp_result_table_cell (table, rank, 2).as.real, ==, 20 * (rank + 1));
      g_assert_cmpuint (msp_result_table_cell (table, rank, 3).type, ==, MSP_TYPE_BOOL);
      g_assert_cmpint (msp_result_table_cell (table, rank, 3).as.integer, ==, rank % 2);
      g_assert_cmpuint (msp_result_table_cell (table, rank, 4).type, ==, MSP_TYPE_NULL);
      g_assert_cmpint (finding_at (outcome, rank)->ranks[0], ==, rank);
    }
  g_assert_cmpint (finding_at (outcome, n_ranks)->evidence[0].value.as.integer, ==,
                   10L * n_ranks * (n_ranks + 1));
}

static void
test_results_are_in_profile_order (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  rig_set_model (rig, G_MAXUINT32, 9, 2, -1);
  for (rig->jobs = 0; rig->jobs <= 4; rig->jobs++)
    assert_totals (rig_run (rig, "totals"), 9);
}

static void
test_model_on_disk_is_read (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  for (guint64 budget_bytes = 0; budget_bytes <= 1 << 16; budget_bytes += 1 << 16)
    {
      rig_set_model (rig, budget_bytes, 40, 0, -1);
      assert_totals (rig_run (rig, "totals"), 40);
    }
}

static void
test_results_arrive_whole (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspOutcome *outcome = rig_run (rig, NULL);
  const MspFinding *busy = finding_at (outcome, 1);
  g_autofree char *evidence = rig_fields_text (rig, busy->evidence, busy->n_evidence);
  const MspColumnSpec *columns = msp_outcome_find_table (outcome, "totals")->columns;
  const MspResultExport *csv = outcome->exports->pdata[0];
  const MspResultExport *raw = outcome->exports->pdata[1];

  g_assert_cmpuint (rig->outcomes->len, ==, 1);
  g_assert_cmpstr (outcome->version, ==, "1.2");
  g_assert_cmpstr (busy->id, ==, "totals.busy");
  g_assert_cmpstr (busy->title, ==, "Busy \uFFFD");
  g_assert_null (busy->subject);
  g_assert_cmpuint (busy->severity, ==, MSP_SEVERITY_LOW);
  g_assert_cmpfloat (busy->recoverable_us.as.real, ==, 7);
  g_assert_cmpuint (finding_at (outcome, 0)->recoverable_us.type, ==, MSP_TYPE_F64);
  g_assert_cmpfloat (finding_at (outcome, 0)->recoverable_us.as.real, ==, 0);
  g_assert_cmpmem (busy->steps, busy->n_steps * sizeof (gint32), ((gint32[]){ 3, 4 }), 8);
  g_assert_cmpstr (evidence, ==, "total_ns=40 share=0.5");
  g_assert_cmpuint (finding_at (outcome, 3)->n_ranks, ==, 0);
  g_assert_cmpuint (finding_at (outcome, 3)->recoverable_us.type, ==, MSP_TYPE_NULL);
  g_assert_cmpstr (columns[1].header, ==, "Name");
  g_assert_cmpstr (columns[1].group, ==, "Kernel");
  g_assert_cmpstr (columns[1].null_text, ==, "N/A");
  g_assert_cmpstr (columns[2].unit, ==, "ns");
  g_assert_cmpuint (columns[2].style, ==, MSP_STYLE_RATIO);
  g_assert_cmpstr (csv->path, ==, "totals/sum.csv");
  g_assert_cmpint (msp_result_table_cell (csv->tables->pdata[0], 0, 0).as.integer, ==, 120);
  g_assert_cmpmem (g_bytes_get_data (raw->bytes, NULL), g_bytes_get_size (raw->bytes), "a\0b", 3);
}

static void
test_absent_things_read_as_absent (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspFinding *answers = finding_at (rig_run (rig, "probe"), 0);
  g_autofree char *text = rig_fields_text (rig, answers->evidence, answers->n_evidence);

  g_assert_cmpstr (text, ==,
                   "undeclared=false unknown=false steps=true markers=0 past_profile=false "
                   "past_result=false past_column=false no_column=false null_column=false "
                   "full_column=true is_odd=1 no_text=unknown "
                   "text=It needs its own results: x. no_section=5");
}

static void
test_large_tables_are_joined (void)
{
  static const char *const names[] = { "a", NULL, "", "b" };
  const guint64 rows_each = 100001;
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspResultTable *table = msp_outcome_find_table (rig_run (rig, "bulk"), "bulk");

  g_assert_cmpuint (table->n_rows, ==, 3 * rows_each);
  for (guint64 row = 0; row < table->n_rows; row++)
    {
      g_assert_cmpuint (msp_result_table_cell (table, row, 0).as.integer, ==, row % rows_each);
      g_assert_cmpstr (msp_result_table_cell (table, row, 1).as.text, ==,
                       names[(row % rows_each + row / rows_each) % 4]);
    }
  rig_set (rig, "bulk.rows=0");
  g_assert_cmpuint (msp_outcome_find_table (rig_run (rig, "bulk"), "bulk")->n_rows, ==, 0);
}

static void
test_many_profiles_share_few_workers (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  g_autoptr (GHashTable) pids = g_hash_table_new (g_int64_hash, g_int64_equal);

  rig_set_model (rig, G_MAXUINT32, 1100, 0, -1);

  const MspResultTable *table = msp_outcome_find_table (rig_run (rig, "census"), "census");

  g_assert_cmpuint (table->n_rows, ==, 1100);
  for (guint64 row = 0; row < table->n_rows; row++)
    g_hash_table_add (pids, (gint64 *)table->values[1] + row);
  g_assert_cmpuint (g_hash_table_size (pids), ==, rig->jobs);
}

static void
test_baseline_is_seen_on_request (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  rig_set_model (rig, G_MAXUINT32, 2, 1, -1);

  const MspResultTable *all = rig_run (rig, "census,full-census")->tables->pdata[0];

  g_assert_cmpuint (msp_outcome_find_table (rig_outcome (rig, "census"), "census")->n_rows, ==, 2);
  g_assert_cmpuint (all->n_rows, ==, 3);
  g_assert_cmpint (msp_result_table_cell (all, 2, 0).as.integer, ==, MSP_ROLE_BASELINE);
}

static void
test_analyzers_run_side_by_side (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  g_autofree char *fifo = g_build_filename (msp_test_scratch_dir (), "fifo", NULL);

  g_assert_no_errno (mkfifo (fifo, 0600));
  rig_set (rig, "caller.fifo=%s", fifo);
  rig_set (rig, "listener.fifo=%s", fifo);
  g_assert_cmpint (rig_run (rig, "caller,listener")->status, ==, MSP_OUTCOME_OK);
  g_assert_cmpint (rig_outcome (rig, "caller")->status, ==, MSP_OUTCOME_OK);
}

static void
test_missing_data_says_what_to_collect (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  rig_set_model (rig, G_MAXUINT32, 3, 0, 1);

  const MspOutcome *skipped = rig_run (rig, "totals,needs-memory");
  const MspOutcome *partial = rig_outcome (rig, "totals");
  const MspResultNote *note = partial->notes->pdata[0];
  g_autofree char *fields = rig_fields_text (rig, note->note.fields, note->note.n_fields);

  g_assert_cmpuint (msp_outcome_find_table (partial, "totals")->n_rows, ==, 2);
  g_assert_cmpuint (partial->notes->len, ==, 1);
  g_assert_cmpuint (note->note.level, ==, MSP_NOTE_MISSING_DATA);
  g_assert_cmpint (note->rank, ==, 1);
  assert_contains (fields, "table=kernels collect=Collect again with the NPU activity");
  g_assert_cmpint (skipped->status, ==, MSP_OUTCOME_SKIPPED);
  assert_contains (rig_reason (rig, &skipped->reason), "profile_memory");
}

static void
test_every_table_has_advice (void)
{
  g_autoptr (Rig) rig = rig_new (NULL);

  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    {
      g_autofree char *id = g_strconcat ("collect.", msp_table_schema (table)->name, NULL);

      if (msp_catalogue_lookup (rig->catalogue, id) == NULL)
        g_error ("config/messages/*/host.json lacks %s", id);
    }
}

static void
test_skipping_keeps_only_notes (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspOutcome *outcome = rig_run (rig, "picky");

  g_assert_cmpuint (outcome->findings->len, ==, 1);
  g_assert_cmpuint (outcome->notes->len, ==, 2);
  g_assert_cmpstr (((MspResultNote *)outcome->notes->pdata[0])->note.code, ==, "picky.first");
  g_assert_cmpstr (((MspResultNote *)outcome->notes->pdata[1])->note.fields[1].value.as.text, ==,
                   "too low");

  rig_set (rig, "picky.skips_reduce=true");
  outcome = rig_run (rig, "picky");
  g_assert_cmpint (outcome->status, ==, MSP_OUTCOME_SKIPPED);
  g_assert_cmpstr (outcome->reason.id, ==, "host.skipped");
  g_assert_cmpuint (outcome->findings->len, ==, 0);

  rig_set (rig, "picky.from_rank=3");
  outcome = rig_run (rig, "picky");
  g_assert_cmpstr (outcome->reason.id, ==, "too low");
  g_assert_cmpint (outcome->reason.fields[0].value.as.integer, ==, 0);
  g_assert_cmpuint (outcome->notes->len, ==, 1);
}

static void
test_memory_is_returned_after_each_call (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

#ifdef __SANITIZE_ADDRESS__
  g_test_skip ("AddressSanitizer holds on to freed memory");
  return;
#endif
  rig_set_model (rig, G_MAXUINT32, 100, 0, -1);
  rig_set (rig, "host.memory_limit_mb=16");
  g_assert_cmpstr (rig_reason (rig, &rig_run (rig, "churn")->reason), ==, "");
}

static void
test_struct_sizes_are_honoured (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspOutcome *outcome = rig_run (rig, "sized");

  g_assert_cmpstr (rig_reason (rig, &outcome->reason), ==, "");
  g_assert_cmpstr (finding_at (outcome, 0)->subject, ==, "kept");
  g_assert_null (finding_at (outcome, 0)->variant);
  g_assert_cmpstr (msp_outcome_find_table (outcome, "newer")->columns[1].name, ==, "b");
  g_assert_null (msp_outcome_find_table (outcome, "older")->columns[0].unit);
}

static void
test_advice_fits_the_profiler (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  for (guint i = 0; i < msp_model_profile_count (rig->model); i++)
    {
      MspProfile *profile = (MspProfile *)msp_model_profile (rig->model, i);

      profile->platform = "cuda";
      profile->format = "nsight";
    }
  assert_contains (rig_reason (rig, &rig_run (rig, "needs-memory")->reason), "msprof-host inspect");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/running/results-are-in-profile-order", test_results_are_in_profile_order);
  g_test_add_func ("/running/model-on-disk-is-read", test_model_on_disk_is_read);
  g_test_add_func ("/running/results-arrive-whole", test_results_arrive_whole);
  g_test_add_func ("/running/absent-things-read-as-absent", test_absent_things_read_as_absent);
  g_test_add_func ("/running/large-tables-are-joined", test_large_tables_are_joined);
  g_test_add_func ("/running/many-profiles-share-few-workers",
                   test_many_profiles_share_few_workers);
  g_test_add_func ("/running/baseline-is-seen-on-request", test_baseline_is_seen_on_request);
  g_test_add_func ("/running/analyzers-run-side-by-side", test_analyzers_run_side_by_side);
  g_test_add_func ("/running/missing-data-says-what-to-collect",
                   test_missing_data_says_what_to_collect);
  g_test_add_func ("/running/every-table-has-advice", test_every_table_has_advice);
  g_test_add_func ("/running/skipping-keeps-only-notes", test_skipping_keeps_only_notes);
  g_test_add_func ("/running/memory-is-returned-after-each-call",
                   test_memory_is_returned_after_each_call);
  g_test_add_func ("/running/struct-sizes-are-honoured", test_struct_sizes_are_honoured);
  g_test_add_func ("/running/advice-fits-the-profiler", test_advice_fits_the_profiler);
  return g_test_run ();
}
