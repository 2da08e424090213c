#include "accounts.h"

#include "host/idleness.h"

#define TIME_COLUMN(name)                                                                          \
  {                                                                                                \
    name "_us", MSP_TYPE_F64, "us"                                                                 \
  }
#define FAMILY_COLUMN(ID, name) TIME_COLUMN (#name),
#define CAUSE_COLUMN(ID, name) TIME_COLUMN ("idle_" #name),
#define CAUSE_CELL(ID, name) msp_us (study->idleness->step_ns[row][CAUSE_##ID]),
#define FAMILY_CELL(ID, name) msp_us (account->family_ns[FAMILY_##ID]),

/* clang-format off */
const MspColumnSpec ledger_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  TIME_COLUMN ("step"),
  TIME_COLUMN ("compute"),
  FAMILIES (FAMILY_COLUMN)
  TIME_COLUMN ("transfer"),
  TIME_COLUMN ("wait"),
  TIME_COLUMN ("copy"),
  TIME_COLUMN ("idle"),
  CAUSES (CAUSE_COLUMN)
};

static const MspColumnSpec summary_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "scope", MSP_TYPE_TEXT },
  { "step", MSP_TYPE_I64 },
  TIME_COLUMN ("e2e"),
  TIME_COLUMN ("computing"),
  FAMILIES (FAMILY_COLUMN)
  TIME_COLUMN ("uncovered_communication"),
  TIME_COLUMN ("free"),
};
/* clang-format on */

const size_t ledger_column_count = MSP_N_ELEMENTS (ledger_columns);

static void
add_account (Account *sum, const Account *term)
{
  add_term (&sum->total_ns, term->total_ns);
  add_term (&sum->compute_ns, term->compute_ns);
  add_term (&sum->communication_ns, term->communication_ns);
  add_term (&sum->wait_ns, term->wait_ns);
  add_term (&sum->copy_ns, term->copy_ns);
  add_term (&sum->idle_ns, term->idle_ns);
  for (Family family = 0; family < FAMILY_COUNT; family++)
    add_term (&sum->family_ns[family], term->family_ns[family]);
}

/* Where the figures are the profiler's, the kernels at hand are not those behind them. */
static bool
has_families (const Study *study, const Families *families, int32_t row)
{
  return families->recorded && study->steps.origin[row] == MSP_ORIGIN_COMPUTED;
}

static Account
ledger_of_step (const Study *study, const Families *families, int32_t row)
{
  const MspStepView *steps = &study->steps;
  Account account = {
    .total_ns = steps->dur_ns[row],
    .compute_ns = study_part_ns (study, row, PART_COMPUTE),
    .communication_ns = study_communication_ns (study, row),
    .wait_ns = study_part_ns (study, row, PART_WAIT),
    .copy_ns = study_part_ns (study, row, PART_COPY),
    .idle_ns = study_part_ns (study, row, PART_IDLE),
  };

  for (Family family = 0; family < FAMILY_COUNT; family++)
    account.family_ns[family] = has_families (study, families, row) ? msp_intervals_cover_ns (
                                    &families->time[family], steps->start_ns[row], account.total_ns)
                                                                    : MSP_NULL_I64;
  return account;
}

static void
add_ledger_row (const Study *study, MspTableWriter *table, int32_t row, const Account *account)
{
  MSP_ADD_ROW (study->run, table, study_rank (study), msp_int32 (study->steps.step[row]),
               msp_us (account->total_ns), msp_us (account->compute_ns),
               FAMILIES (FAMILY_CELL) msp_us (study_part_ns (study, row, PART_TRANSFER)),
               msp_us (account->wait_ns), msp_us (account->copy_ns), msp_us (account->idle_ns),
               CAUSES (CAUSE_CELL));
}

Account
accounts_emit_ledger (const Study *study, const Families *families)
{
  MspTableWriter *table = MSP_ADD_TABLE (study->run, OWN_LEDGER_TABLE, 0, ledger_columns);
  Account sum = { 0 };

  for (int32_t row = 0; row < study->steps.count; row++)
    {
      Account account = ledger_of_step (study, families, row);

      add_ledger_row (study, table, row, &account);
      add_account (&sum, &account);
    }
  return sum;
}

static Account
summary_of_step (const Study *study, const Families *families, int32_t row)
{
  const MspStepView *steps = &study->steps;
  Account account = {
    .total_ns = steps->computing_ns[row],
    .compute_ns = steps->computing_ns[row],
    .communication_ns = steps->uncovered_ns[row],
    .idle_ns = steps->free_ns[row],
  };

  add_term (&account.total_ns, account.communication_ns);
  add_term (&account.total_ns, account.idle_ns);
  for (Family family = 0; family < FAMILY_COUNT; family++)
    account.family_ns[family] =
        has_families (study, families, row) ? families->step_ns[row][family] : MSP_NULL_I64;
  return account;
}

/* Unlike a sum over the steps, this has the free time between them. */
static Account
summary_of_timeline (const Study *study, const Families *families)
{
  MspIntervals work = msp_intervals_union (study->run, &study->compute, &study->communication);
  Account account = {
    .total_ns = work.count > 0 ? work.items[work.count - 1].end_ns - work.items[0].start_ns : 0,
    .compute_ns = msp_intervals_length_ns (&study->compute),
    .communication_ns = msp_intervals_length_ns (&study->uncovered),
  };

  account.idle_ns = account.total_ns - account.compute_ns - account.communication_ns;
  for (Family family = 0; family < FAMILY_COUNT; family++)
    account.family_ns[family] =
        families->recorded ? msp_intervals_length_ns (&families->time[family]) : MSP_NULL_I64;
  return account;
}

static void
add_summary_row (const Study *study, MspTableWriter *table, const char *scope, int32_t step,
                 const Account *account)
{
  MSP_ADD_ROW (study->run, table, study_rank (study), msp_text (scope), msp_int32 (step),
               msp_us (account->total_ns), msp_us (account->compute_ns),
               FAMILIES (FAMILY_CELL) msp_us (account->communication_ns),
               msp_us (account->idle_ns));
}

Account
accounts_emit_summary (const Study *study, const Families *families)
{
  const MspStepView *steps = &study->steps;
  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "summary", MSP_TABLE_IN_REPORT, summary_columns);
  Account capture = { 0 };
  bool is_computed = study->has_timeline;

  for (int32_t row = 0; row < steps->count; row++)
    {
      Account account = summary_of_step (study, families, row);

      add_summary_row (study, table, "step", steps->step[row], &account);
      add_account (&capture, &account);
      is_computed = is_computed && steps->origin[row] != MSP_ORIGIN_RECORDED;
    }
  if (is_computed)
    capture = summary_of_timeline (study, families);
  add_summary_row (study, table, "capture", MSP_NULL_I32, &capture);
  return capture;
}
