#include "core/report/recapture.h"

#include "core/report/needs.h"
#include "core/report/wording.h"

#include <string.h>

/* With fewer, an accident cannot be told from a pattern. */
#define MIN_STEPS 3

/* A line with a need is there if the capture had that, or if a request mentions its switch. A
 * switch is spelt alike in every language and by every plugin, which need codes are not. */
typedef struct {
  const char *text;
  const char *need;
} Line;

static const struct {
  const char *need;
  const char *mention;
  const char *unless; /* a request that names this too offers the switch only as a fallback */
} mentions[] = {
  { "counters", "aic_metrics" },
  { "l2-cache", "l2_cache" },
  { "operator-shapes", "record_shapes" },
  { "stacks", "with_stack", "gc_detect_threshold" },
  { "modules", "with_modules" },
  { "gc", "gc_detect_threshold" },
  { "allocations", "profile_memory" },
  { "markers", "mstx" },
  { "host-system", "host_sys" },
  { "network", "sys_io" },
  { "interconnect", "sys_interconnection" },
};

#define SCHEDULE                                                                                   \
  "    schedule=profiler.schedule(skip_first=10, wait=0, warmup=1, active=5, repeat=1),\n"         \
  "    on_trace_ready=profiler.tensorboard_trace_handler(\"./profile\"),"
#define ACTIVITIES(device)                                                                         \
  "with profiler.profile(\n"                                                                       \
  "    activities=[profiler.ProfilerActivity.CPU, profiler.ProfilerActivity." device "],"
#define LEVEL_1                                                                                    \
  "    experimental_config=profiler._ExperimentalConfig(\n"                                        \
  "        profiler_level=profiler.ProfilerLevel.Level1,"
#define HOST_SYSTEM                                                                                \
  "        host_sys=[profiler.HostSystem.CPU, profiler.HostSystem.MEM,\n"                          \
  "                  profiler.HostSystem.DISK, profiler.HostSystem.NETWORK],\n"                    \
  "        data_simplification=False,"
#define LOOP ") as prof:\n    for batch in batches:\n        run_step(batch)\n        prof.step()"

static const Line torch_npu_lines[] = {
  { "from torch_npu import profiler\n\n" ACTIVITIES ("NPU") "\n" SCHEDULE },
  { "    record_shapes=True,", "operator-shapes" },
  { "    profile_memory=True,", "allocations" },
  { "    with_stack=True,", "stacks" },
  { "    with_modules=True,", "modules" },
  { LEVEL_1 },
  { "        aic_metrics=profiler.AiCMetrics.PipeUtilization,", "counters" },
  { "        l2_cache=True,", "l2-cache" },
  { "        gc_detect_threshold=1,", "gc" },
  { "        mstx=True,", "markers" },
  { HOST_SYSTEM, "host-system" },
  { "        sys_io=True,", "network" },
  { "        sys_interconnection=True,", "interconnect" },
  { "    ),\n" LOOP },
  { NULL },
};

static const Line mindspore_lines[] = {
  { "from mindspore import profiler\n\n" ACTIVITIES ("NPU") "\n" SCHEDULE },
  { "    record_shapes=True,", "operator-shapes" },
  { "    profile_memory=True,", "allocations" },
  { "    with_stack=True,", "stacks" },
  { LEVEL_1 },
  { "        aic_metrics=profiler.AicoreMetrics.PipeUtilization,", "counters" },
  { "        l2_cache=True,", "l2-cache" },
  { "        mstx=True,", "markers" },
  { HOST_SYSTEM, "host-system" },
  { "        sys_io=True,", "network" },
  { "        sys_interconnection=True,", "interconnect" },
  { "    ),\n" LOOP },
  { NULL },
};

static const Line kineto_lines[] = {
  { "from torch import profiler\n\n" ACTIVITIES ("CUDA") "\n" SCHEDULE },
  { "    record_shapes=True," },
  { "    profile_memory=True,", "allocations" },
  { "    with_stack=True,", "stacks" },
  { LOOP },
  { NULL },
};

static const Line msprof_lines[] = {
  { "msprof --output=./profile --task-time=l1 --ascendcl=on --runtime-api=on \\" },
  { "  --ai-core=on --aic-metrics=PipeUtilization \\", "counters" },
  { "  --l2=on \\", "l2-cache" },
  { "  --task-memory=on --sys-hardware-mem=on \\", "allocations" },
  { "  --msproftx=on \\", "markers" },
  { "  --host-sys=cpu,mem,disk,network \\", "host-system" },
  { "  --sys-io-profiling=on \\", "network" },
  { "  --sys-interconnection-profiling=on \\", "interconnect" },
  { "  --application=\"COMMAND\"" },
  { NULL },
};

static const Line nsight_lines[] = {
  { "nsys profile --trace=cuda,nvtx,osrt --export=sqlite --output=profile COMMAND" },
  { NULL },
};

static const struct {
  const char *profiler;
  const char *framework; /* NULL for any */
  const char *language;
  const Line *lines;
} recipes[] = {
  { "ascend", "mindspore", "python", mindspore_lines },
  { "ascend", NULL, "python", torch_npu_lines },
  { "kineto", NULL, "python", kineto_lines },
  { "msprof", NULL, "sh", msprof_lines },
  { "nsight", NULL, "sh", nsight_lines },
};

static gboolean
is_requested (const GPtrArray *requests, const char *need)
{
  for (guint i = 0; i < G_N_ELEMENTS (mentions); i++)
    for (guint k = 0; g_str_equal (mentions[i].need, need) && k < requests->len; k++)
      if (strstr (requests->pdata[k], mentions[i].mention) != NULL
          && (mentions[i].unless == NULL
              || strstr (requests->pdata[k], mentions[i].unless) == NULL))
        return TRUE;
  return FALSE;
}

static gboolean
was_collected (const MspBlock *block, const char *need)
{
  for (guint i = 0; i < msp_n_needs; i++)
    if (g_str_equal (msp_needs[i].name, need))
      return msp_need_is_met (&msp_needs[i], block)
             || msp_need_was_switched_on (&msp_needs[i], block);
  return FALSE;
}

static char *
join_lines (const Line *lines, const MspBlock *block, const GPtrArray *requests)
{
  GString *text = g_string_new (NULL);

  for (const Line *line = lines; line->text != NULL; line++)
    if (line->need == NULL || is_requested (requests, line->need)
        || was_collected (block, line->need))
      g_string_append_printf (text, "%s\n", line->text);
  return g_string_free (text, FALSE);
}

static void
choose_setting (MspRecapture *self, const MspReportProfile *item, const MspBlock *block)
{
  const char *framework = msp_block_metadata (block, "framework");

  for (guint i = 0; i < G_N_ELEMENTS (recipes) && self->setting == NULL; i++)
    if (g_str_equal (recipes[i].profiler, msp_profiler_of (item->profile))
        && (recipes[i].framework == NULL || g_strcmp0 (recipes[i].framework, framework) == 0))
      {
        self->setting = join_lines (recipes[i].lines, block, self->requests);
        self->language = recipes[i].language;
      }
}

static void
add_general_requests (GPtrArray *requests, const MspReport *report)
{
  guint most_steps = 0;

  if (msp_report_count_remarks (report, MSP_REMARK_DAMAGE) > 0)
    g_ptr_array_add (requests, msp_say (report, "ask.intact", NULL, 0));
  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (g_str_equal (remark->code, "capture.ranks-absent"))
        g_ptr_array_add (requests, msp_say (report, "ask.ranks",
                                            MSP_FIELDS ({ "gap", msp_text (remark->message) })));
    }
  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspReportProfile *item = report->profiles->pdata[i];

      if (item->profile->role == MSP_ROLE_TARGET)
        most_steps = MAX (most_steps, item->n_marked_steps);
    }
  if (report->profiles->len > 0 && most_steps < MIN_STEPS)
    g_ptr_array_add (requests,
                     msp_say (report, "ask.steps", MSP_FIELDS ({ "count", msp_int (most_steps) })));
}

MspRecapture *
msp_recapture_new (const MspReport *report)
{
  MspRecapture *self = g_new0 (MspRecapture, 1);

  self->requests = g_ptr_array_new_with_free_func (g_free);
  add_general_requests (self->requests, report);
  for (guint i = 0; i < report->remarks->len; i++)
    {
      const MspRemark *remark = report->remarks->pdata[i];

      if (remark->kind == MSP_REMARK_MISSING_DATA)
        g_ptr_array_add (self->requests, msp_say_remark (report, remark));
    }
  if (self->requests->len > 0 && report->profiles->len > 0)
    choose_setting (self, report->profiles->pdata[0], msp_model_block (report->model, 0));
  return self;
}

void
msp_recapture_free (MspRecapture *self)
{
  g_ptr_array_unref (self->requests);
  g_free (self->setting);
  g_free (self);
}
