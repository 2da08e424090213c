/* SDMA transfers between chips whose size is not a multiple of what the engine moves at once. */
#include "device/traffic.h"
#include "gain.h"
#include "names.h"
#include "rules.h"
#include "source.h"

#include <math.h>

typedef struct {
  int32_t collective;
  Traffic all;
  Traffic misaligned;
} Operation;

/* Aligned traffic by collective and link; the collective MSP_NO_ROW stands for all of them. */
typedef struct {
  MspIndex index;
  MSP_VEC (Traffic) traffic;
} Reference;

typedef struct {
  int32_t collective;
  MspTextId link;
} ReferenceKey;

typedef struct {
  Operation *operations; /* for each row of `collectives` */
  Reference aligned;
  MSP_VEC (int32_t) misaligned_tasks;
} Survey;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "time_us", MSP_TYPE_F64, "us" },
  { "misaligned_bytes", MSP_TYPE_I64, "bytes" },
  { "misaligned_us", MSP_TYPE_F64, "us" },
  { "bandwidth_gbps", MSP_TYPE_F64, "GB/s" },
};

static void
add_reference (MspRun *run, Reference *reference, ReferenceKey key, Traffic traffic)
{
  size_t number = msp_index_add (run, &reference->index, &key, sizeof key);

  if (number == reference->traffic.count)
    MSP_PUSH (run, &reference->traffic, (Traffic){ 0 });
  traffic_add (&reference->traffic.items[number], traffic);
}

/* Bandwidth grows with size, so the task's own collective is the fairest yardstick. */
static double
reference_gbps (const Reference *reference, ReferenceKey key)
{
  size_t number = msp_index_find (&reference->index, &key, sizeof key);

  key.collective = MSP_NO_ROW;
  if (number == MSP_NOT_FOUND)
    number = msp_index_find (&reference->index, &key, sizeof key);
  return number < reference->traffic.count ? traffic_gbps (reference->traffic.items[number]) : NAN;
}

static Survey
survey_tasks (Check *check, int64_t alignment_bytes)
{
  const Study *study = check->study;
  const MspCollectiveTaskView *tasks = &study->collective_tasks;
  NameFilter names = name_filter_new (study, check_list (check, "tasks"));
  NameFilter transports = name_filter_new (study, check_list (check, "transports"));
  NameFilter ignored_links = name_filter_new (study, check_list (check, "ignored_links"));
  Survey survey = { .operations = MSP_NEW (study->run, Operation, study->collectives.count) };

  for (int32_t i = 0; i < tasks->count; i++)
    {
      int32_t collective = tasks->collective[i];
      Traffic traffic = { tasks->size_bytes[i], known_ns (tasks->dur_ns[i]) };

      if (traffic.size_bytes <= alignment_bytes || collective == MSP_NO_ROW
          || !name_filter_accepts (&names, tasks->name[i])
          || !name_filter_accepts (&transports, tasks->transport[i])
          || name_filter_accepts (&ignored_links, tasks->link[i]))
        continue;

      Operation *operation = &survey.operations[collective];
      operation->collective = collective;
      traffic_add (&operation->all, traffic);
      if (traffic.size_bytes % alignment_bytes != 0)
        {
          traffic_add (&operation->misaligned, traffic);
          MSP_PUSH (study->run, &survey.misaligned_tasks, i);
          continue;
        }
      add_reference (study->run, &survey.aligned, (ReferenceKey){ collective, tasks->link[i] },
                     traffic);
      add_reference (study->run, &survey.aligned, (ReferenceKey){ MSP_NO_ROW, tasks->link[i] },
                     traffic);
    }
  return survey;
}

/* The time that @task would take if aligned; NaN if unknown. A link's assumed bandwidth serves
 * where nothing aligned ran on it, unless the task beats it and so shows it to be wrong. */
static double
aligned_time_ns (const Study *study, const Survey *survey, const MspValue *assumed_gbps,
                 int32_t task)
{
  const MspCollectiveTaskView *tasks = &study->collective_tasks;
  ReferenceKey key = { tasks->collective[task], tasks->link[task] };
  double size_bytes = (double)tasks->size_bytes[task];
  double measured_ns = size_bytes / reference_gbps (&survey->aligned, key);

  if (!isnan (measured_ns))
    return measured_ns;

  double assumed_ns =
      size_bytes / msp_number_at (assumed_gbps, msp_string (tasks->strings, key.link));
  return assumed_ns > 0 && assumed_ns <= (double)tasks->dur_ns[task] ? assumed_ns : NAN;
}

static int64_t
measure_gain_ns (Check *check, const Survey *survey)
{
  const Study *study = check->study;
  const MspCollectiveTaskView *tasks = &study->collective_tasks;
  const MspValue *assumed_gbps = check_map (check, "assumed_gbps");
  MspIntervals excess = { 0 };
  bool has_reference = false;

  for (size_t i = 0; i < survey->misaligned_tasks.count; i++)
    {
      int32_t task = survey->misaligned_tasks.items[i];
      double due_ns = aligned_time_ns (study, survey, assumed_gbps, task);

      has_reference = has_reference || !isnan (due_ns);
      if (tasks->start_ns[task] != MSP_NULL_I64 && due_ns < (double)tasks->dur_ns[task])
        msp_intervals_add (study->run, &excess, tasks->start_ns[task] + (int64_t)due_ns,
                           tasks->dur_ns[task] - (int64_t)due_ns);
    }
  msp_intervals_merge (&excess);
  return has_reference ? gain_of_transfer_time_ns (study, &excess) : MSP_NULL_I64;
}

static int
compare_misaligned_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const Operation *)b)->misaligned.time_ns,
                      ((const Operation *)a)->misaligned.time_ns);
}

static void
emit_table (Check *check, const Operation *operations, size_t count)
{
  const Study *study = check->study;
  const MspCollectiveView *collectives = &study->collectives;
  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "misaligned_collectives", MSP_TABLE_IN_REPORT, columns);
  const Operation *end = operations + check_row_limit (check, count);

  for (const Operation *operation = operations; operation < end; operation++)
    MSP_ADD_ROW (study->run, table, study_rank (study),
                 msp_int32 (collectives->step[operation->collective]),
                 msp_pooled_text (collectives->strings, collectives->name[operation->collective]),
                 msp_int (operation->all.size_bytes), msp_us (operation->all.time_ns),
                 msp_int (operation->misaligned.size_bytes), msp_us (operation->misaligned.time_ns),
                 msp_real (traffic_gbps (operation->all)));
}

void
check_byte_alignment (Check *check)
{
  const Study *study = check->study;
  const MspCollectiveView *collectives = &study->collectives;
  double alignment_bytes = check_number (check, "alignment_bytes");

  if (!(alignment_bytes >= 1 && alignment_bytes <= INT32_MAX))
    {
      check->bad_setting = "byte-alignment.alignment_bytes";
      return;
    }

  Survey survey = survey_tasks (check, (int64_t)alignment_bytes);
  Operation *affected = survey.operations;
  size_t count = 0;
  Traffic misaligned = { 0 };

  for (int32_t i = 0; i < collectives->count; i++)
    if (survey.operations[i].misaligned.size_bytes != 0)
      {
        traffic_add (&misaligned, survey.operations[i].misaligned);
        check_mark_step (check, collectives->step_row[i]);
        affected[count++] = survey.operations[i];
      }
  if (count == 0)
    return;
  msp_sort (study->run, affected, count, sizeof *affected, compare_misaligned_time);
  emit_table (check, affected, count);

  int32_t worst = affected[0].collective;
  int32_t kernel = collectives->kernel[worst];
  Advice advice = {
    .gain_ns = measure_gain_ns (check, &survey),
    .severity = MSP_SEVERITY_LOW,
    .source = kernel != MSP_NO_ROW ? source_of_kernel (study, kernel) : NULL,
    .table = "misaligned_collectives",
  };

  check_report (
      check, advice,
      MSP_FIELDS ({ "operators", msp_int ((int64_t)count) },
                  { "worst", msp_pooled_text (collectives->strings, collectives->name[worst]) },
                  { "alignment_bytes", msp_int ((int64_t)alignment_bytes) },
                  { "misaligned_bytes", msp_int (misaligned.size_bytes) },
                  { "misaligned_us", msp_us (misaligned.time_ns) },
                  { "misaligned_gbps", msp_real (traffic_gbps (misaligned)) }));
}
