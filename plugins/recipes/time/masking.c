/* computational_op_masking: how much of each kind of parallelism's communication compute hides. */
#include "module.h"

#include <string.h>

static const MspColumnSpec columns[] = {
  { "stepId", MSP_TYPE_I64 },
  { "parallelType", MSP_TYPE_TEXT },
  { "stepStartTime", MSP_TYPE_I64, "ns" },
  { "stepEndTime", MSP_TYPE_I64, "ns" },
  { "totalCommunicationOperatorTime", MSP_TYPE_I64, "ns" },
  { "timeRatioOfStepCommunicationOperator", MSP_TYPE_F64 },
  { "totalTimeWithoutCommunicationBlackout", MSP_TYPE_I64, "ns" },
  { "ratioOfUnmaskedCommunication", MSP_TYPE_F64 },
  { "rank", MSP_TYPE_I64 },
};

static const RecipeTableSpec spec = { "ComputationalOperatorMaskingLinearity", "masking",
                                      "computational_operator_masking_linearity.csv",
                                      RECIPE_COLUMNS (columns) };

/* Roles whose groups are measured together. */
typedef struct {
  const char *name; /* the roles joined by `+` */
  MspIndex roles;
  MspTally unmasked;
} RoleSet;

typedef struct {
  MspRun *run;
  RecipeTable *table;
  MSP_VEC (RoleSet) sets;
} Masking;

static void
parse_sets (Masking *self, const char *text)
{
  while (*text != '\0')
    {
      RoleSet set = { 0 };
      MspBuffer name = { 0 };

      for (text += strspn (text, ";, "); *text != '\0' && *text != ';'; text += strspn (text, ", "))
        {
          const char *role = msp_format (self->run, "%.*s", (int)strcspn (text, ";, "), text);

          msp_index_add_text (self->run, &set.roles, role);
          msp_append_item (self->run, &name, "+", role);
          text += strlen (role);
        }
      set.name = name.text;
      if (set.name != NULL)
        MSP_PUSH (self->run, &self->sets, set);
    }
}

static MspIntervals
find_computing (MspRun *run, const MspProfile *profile)
{
  MspKernelView kernels = msp_view_kernels (run, profile);
  MspIntervals computing = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    if (kernels.kind[i] == MSP_KERNEL_COMPUTE)
      msp_intervals_add (run, &computing, kernels.start_ns[i], kernels.dur_ns[i]);
  msp_intervals_merge (&computing);
  return computing;
}

/* One interval for each operation, not merged. */
static MspIntervals
find_operations (MspRun *run, const MspProfile *profile, const RoleSet *set)
{
  MspCollectiveView collectives = msp_view_collectives (run, profile);
  MspCommGroupView groups = msp_view_comm_groups (run, profile);
  MspIntervals operations = { 0 };

  for (int32_t i = 0; i < collectives.count; i++)
    if (collectives.comm_group[i] != MSP_NO_ROW
        && msp_index_find_text (&set->roles,
                                msp_string (groups.strings, groups.role[collectives.comm_group[i]]))
               != MSP_NOT_FOUND)
      msp_intervals_add (run, &operations, collectives.start_ns[i], collectives.dur_ns[i]);
  return operations;
}

/* The operations before @first end by @time_ns, so a later step need not look at them. */
typedef struct {
  size_t first;
  int64_t time_ns;
} Cursor;

/* The union of the operations that reach into @step, each at its full length. */
static MspIntervals
reaching_into (MspRun *run, const MspIntervals *operations, MspInterval step, Cursor *cursor)
{
  MspIntervals set = { 0 };

  *cursor = (Cursor){ step.start_ns >= cursor->time_ns ? cursor->first : 0, step.start_ns };
  while (cursor->first < operations->count
         && operations->items[cursor->first].end_ns <= step.start_ns)
    cursor->first++;
  for (size_t i = cursor->first;
       i < operations->count && operations->items[i].start_ns < step.end_ns; i++)
    if (operations->items[i].end_ns > step.start_ns)
      MSP_PUSH (run, &set, operations->items[i]);
  msp_intervals_merge (&set);
  return set;
}

static bool
measure_set (Masking *self, const MspProfile *profile, int32_t rank, RoleSet *set,
             const MspIntervals *computing)
{
  MspStepView steps = msp_view_steps (self->run, profile);
  MspIntervals operations = find_operations (self->run, profile, set);
  Cursor cursor = { 0 };
  bool has_rows = false;

  for (int32_t i = 0; operations.count > 0 && i < steps.count; i++)
    {
      if (steps.start_ns[i] == MSP_NULL_I64 || steps.dur_ns[i] <= 0)
        continue;

      MspInterval step = { steps.start_ns[i], steps.start_ns[i] + steps.dur_ns[i] };
      MspIntervals own = reaching_into (self->run, &operations, step, &cursor);
      int64_t total_ns = msp_intervals_length_ns (&own);
      int64_t unmasked_ns = total_ns - msp_intervals_overlap_ns (&own, computing);
      double step_ns = (double)steps.dur_ns[i];

      RECIPE_ADD_ROW (self->table, msp_int32 (steps.step[i]), msp_text (set->name),
                      msp_int (step.start_ns), msp_int (step.end_ns), msp_int (total_ns),
                      msp_real ((double)total_ns / step_ns), msp_int (unmasked_ns),
                      recipe_rounded ((double)unmasked_ns / step_ns, 5), msp_int (rank));
      msp_tally_add (&set->unmasked, unmasked_ns);
      msp_free (self->run, own.items);
      has_rows = true;
    }
  msp_free (self->run, operations.items);
  return has_rows;
}

static bool
measure_profile (void *data, const MspProfile *profile, int32_t rank)
{
  Masking *self = data;
  MspIntervals computing = find_computing (self->run, profile);
  bool has_rows = false;

  /* Without compute kernels all communication would seem exposed. */
  for (size_t i = 0; computing.count > 0 && i < self->sets.count; i++)
    has_rows |= measure_set (self, profile, rank, &self->sets.items[i], &computing);
  msp_free (self->run, computing.items);
  return has_rows;
}

static void
report_means (const Masking *self)
{
  MspBuffer list = { 0 };

  for (size_t i = 0; i < self->sets.count; i++)
    {
      const RoleSet *set = &self->sets.items[i];

      if (set->unmasked.count > 0)
        msp_append_item (
            self->run, &list, ", ",
            msp_format (self->run, "%s %.2f ms", set->name,
                        (double)set->unmasked.total_ns / (double)set->unmasked.count / 1e6));
    }
  msp_add_finding (self->run,
                   (MspFinding){ .id = "computational_op_masking.means", .table = "masking" },
                   MSP_FIELDS ({ "times", msp_text (list.text) }));
}

static MspStatus
reduce (MspRun *run)
{
  Recipe *recipe = recipe_begin (run, "ComputationalOpMasking");
  Masking self = { run, recipe_add_table (recipe, &spec) };

  parse_sets (&self, msp_text_at (msp_settings (run), "parallel_types"));
  if (!recipe_visit (run, measure_profile, &self, "computational_op_masking.no-roles",
                     "group_members"))
    return MSP_SKIPPED;
  report_means (&self);
  return recipe_finish (recipe);
}

const MspAnalyzer computational_op_masking_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "computational_op_masking",
  .version = PLUGIN_VERSION,
  .summary = "Measures the communication that no compute hides, for each kind of parallelism",
  .options =
      (const MspOption *const[]){
          RECIPE_COMMON_OPTIONS,
          RECIPE_OPTION (TEXT, "parallel_types", "dp,edp;edp;dp;ep;pp;mp;tp",
                         "Sets of group roles: `,` within a set, `;` between sets"),
          NULL },
  .needed_tables = (const char *const[]){ "collectives", "kernels", NULL },
  .optional_tables = (const char *const[]){ "comm_groups", NULL },
  .reduce = reduce,
};
