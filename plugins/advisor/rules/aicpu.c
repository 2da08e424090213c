/* Kernels that run on the AI CPU, the chip's slow general-purpose cores. */
#include "cann-version.h"
#include "gain.h"
#include "names.h"
#include "rules.h"
#include "source.h"

#include <string.h>

/* Kernels of one type on tensors of the same shapes and data types. */
typedef struct {
  MspTextId type;
  MspTextId input_shapes;
  MspTextId input_types;
  MspTextId output_types;
  MspTextId output_shapes;
} GroupKey;

typedef struct {
  GroupKey key;
  MspTally tally;
  int32_t longest;
} Group;

typedef struct {
  MspIndex index;
  MSP_VEC (Group) groups;
  bool *is_aicpu;
  MspTally tally;
  int64_t all_kernels_ns;
} Survey;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },          { "type", MSP_TYPE_TEXT },
  { "input_shapes", MSP_TYPE_TEXT }, { "input_types", MSP_TYPE_TEXT },
  { "output_types", MSP_TYPE_TEXT }, { "calls", MSP_TYPE_I64 },
  { "time_us", MSP_TYPE_F64, "us" }, { "longest_us", MSP_TYPE_F64, "us" },
  { "source", MSP_TYPE_TEXT },       { "output_shapes", MSP_TYPE_TEXT },
};

static void
add_kernel (const Study *study, Survey *survey, int32_t row)
{
  const MspKernelView *kernels = &study->kernels;
  GroupKey key = {
    kernels->type[row] != MSP_NULL_TEXT ? kernels->type[row] : kernels->name[row],
    kernels->input_shapes[row],
    kernels->input_types[row],
    kernels->output_types[row],
    kernels->output_shapes[row],
  };
  size_t number = msp_index_add (study->run, &survey->index, &key, sizeof key);

  if (number == survey->groups.count)
    MSP_PUSH (study->run, &survey->groups, (Group){ .key = key, .longest = row });

  Group *group = &survey->groups.items[number];
  if (kernels->dur_ns[row] > kernels->dur_ns[group->longest])
    group->longest = row;
  msp_tally_add (&group->tally, kernels->dur_ns[row]);
  msp_tally_add (&survey->tally, kernels->dur_ns[row]);
  survey->is_aicpu[row] = true;
}

static Survey
survey_kernels (Check *check)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  NameFilter cores = name_filter_new (study, check_list (check, "cores"));
  NameFilter ignored = name_filter_new (study, check_list (check, "ignored_kernels"));
  Survey survey = { .is_aicpu = MSP_NEW (study->run, bool, kernels->count) };

  for (int32_t i = 0; i < kernels->count; i++)
    {
      MspTextId core = kernels->core[i] != MSP_NULL_TEXT ? kernels->core[i] : kernels->task_type[i];

      if (kernels->kind[i] != MSP_KERNEL_COPY)
        survey.all_kernels_ns += known_ns (kernels->dur_ns[i]);
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || !name_filter_accepts (&cores, core)
          || name_filter_accepts (&ignored, kernels->name[i]))
        continue;
      add_kernel (study, &survey, i);
      check_mark_step (check, kernels->step_row[i]);
    }
  return survey;
}

/* The data types with which this CANN release runs @type on the AI Core; NULL if not known. */
static const MspValue *
find_supported_types (Check *check, const char *type)
{
  const MspValue *releases = check_list (check, "supported_types");
  const char *version = cann_version_of (check->study);

  for (uint32_t i = 0; i < releases->n_items; i++)
    if (msp_matches_pattern (msp_value_at (releases->items[i], "cann_versions"), version))
      {
        const MspValue *own = msp_value_at (msp_value_at (releases->items[i], "operators"), type);

        return own != NULL ? own : msp_value_at (releases->items[i], "others");
      }
  return NULL;
}

/* The first input type that the AI Core lacks, or NULL. */
static const char *
find_unsupported_type (Check *check, const char *type, const char *input_types)
{
  const MspValue *supported = find_supported_types (check, type);
  const MspValue *never_supported = check_list (check, "slow_types");

  while (*input_types != '\0')
    {
      input_types += msp_starts_with (input_types, "DT_") ? strlen ("DT_") : 0;

      size_t length = strcspn (input_types, ";");
      const char *data_type = msp_format (check->study->run, "%.*s", (int)length, input_types);

      if (msp_matches_pattern (never_supported, data_type)
          || (supported != NULL && length > 0 && !msp_matches_pattern (supported, data_type)))
        return data_type;
      input_types += length + (input_types[length] == ';');
    }
  return NULL;
}

/* The output type that the AI Core's kernel has in place of the group's, or NULL. */
static const char *
find_due_output (Check *check, const char *type, const char *output_types)
{
  const char *due = msp_text_at (check_map (check, "output_types"), type);

  return due != NULL && *output_types != '\0' && find_supported_types (check, type) != NULL
                 && !msp_contains_nocase (output_types, due)
             ? due
             : NULL;
}

static void
append_advice (Check *check, MspBuffer *advice, const GroupKey *key)
{
  const MspStrings *strings = check->study->kernels.strings;
  const char *type = msp_string (strings, key->type);
  const char *data_type =
      find_unsupported_type (check, type, msp_string (strings, key->input_types));
  const char *due_output = find_due_output (check, type, msp_string (strings, key->output_types));
  const MspValue *rewrites = check_map (check, "rewrites");

  if (data_type != NULL)
    check_append_text (
        check, advice, "data-type",
        MSP_FIELDS ({ "type", msp_text (type) }, { "data_type", msp_text (data_type) }));
  if (due_output != NULL)
    check_append_text (
        check, advice, "output-type",
        MSP_FIELDS ({ "type", msp_text (type) }, { "data_type", msp_text (due_output) }));
  for (uint32_t i = 0; i < rewrites->n_items; i++)
    if (msp_matches_pattern (rewrites->items[i], type))
      check_append_text (check, advice, rewrites->items[i]->key,
                         MSP_FIELDS ({ "type", msp_text (type) }));
}

/* Lists the costliest types in @types, and says in @advice what to do about each. */
static void
describe_types (Check *check, const Survey *survey, MspBuffer *types, MspBuffer *advice)
{
  MspRun *run = check->study->run;
  double max_types = check_number (check, "named_types");
  MspIndex named = { 0 };

  for (size_t i = 0; i < survey->groups.count; i++)
    {
      const GroupKey *key = &survey->groups.items[i].key;
      size_t named_count = named.keys.count;

      if (msp_index_add (run, &named, &key->type, sizeof key->type) < named_count)
        continue;
      if ((double)named_count >= max_types)
        {
          msp_append_item (run, types, ", ", "...");
          return;
        }
      msp_append_item (run, types, ", ", msp_string (check->study->kernels.strings, key->type));
      append_advice (check, advice, key);
    }
}

static void
emit_table (Check *check, const Survey *survey)
{
  const Study *study = check->study;
  const MspStrings *strings = study->kernels.strings;
  MspTableWriter *table = MSP_ADD_TABLE (study->run, "aicpu_kernels", MSP_TABLE_IN_REPORT, columns);
  const Group *end = survey->groups.items + check_row_limit (check, survey->groups.count);

  for (const Group *group = survey->groups.items; group < end; group++)
    MSP_ADD_ROW (study->run, table, study_rank (study), msp_pooled_text (strings, group->key.type),
                 msp_pooled_text (strings, group->key.input_shapes),
                 msp_pooled_text (strings, group->key.input_types),
                 msp_pooled_text (strings, group->key.output_types), msp_int (group->tally.count),
                 msp_us (group->tally.total_ns), msp_us (group->tally.max_ns),
                 msp_text (source_of_kernel (study, group->longest)),
                 msp_pooled_text (strings, group->key.output_shapes));
}

static int
compare_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const Group *)b)->tally.total_ns, ((const Group *)a)->tally.total_ns);
}

void
check_aicpu (Check *check)
{
  const Study *study = check->study;
  Survey survey = survey_kernels (check);
  bool has_long_kernel = (double)survey.tally.max_ns >= check_number (check, "min_kernel_us") * 1e3;
  bool adds_up = study_share (study, survey.tally.total_ns) >= check_number (check, "min_share");
  MspBuffer types = { 0 };
  MspBuffer more_advice = { 0 };

  if (survey.groups.count == 0 || !(has_long_kernel || adds_up))
    return;
  msp_sort (study->run, survey.groups.items, survey.groups.count, sizeof (Group), compare_time);
  emit_table (check, &survey);
  describe_types (check, &survey, &types, &more_advice);

  double kernel_share = (double)survey.tally.total_ns / (double)survey.all_kernels_ns;
  Advice advice = {
    .gain_ns = gain_of_kernels_ns (study, survey.is_aicpu),
    .severity = MSP_SEVERITY_LOW,
    .source = source_of_kernel (study, survey.groups.items[0].longest),
    .table = "aicpu_kernels",
    .more_advice = more_advice.text,
  };

  check_report (check, advice,
                MSP_FIELDS ({ "kernels", msp_int (survey.tally.count) },
                            { "types", msp_text (types.text) },
                            { "time_us", msp_us (survey.tally.total_ns) },
                            { "per_step_us", study_per_step_us (study, survey.tally.total_ns) },
                            { "kernel_share", msp_real (kernel_share) }));
}
