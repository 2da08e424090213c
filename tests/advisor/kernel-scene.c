#include "kernel-scene.h"

#include "tests/support/support.h"

/* Small enough for a double to keep the nanoseconds. */
#define EPOCH_US 1e9

struct KernelScene {
  char *dir;
  GString *kernels;
  GString *events;
  GString *transfers;
  double end_us;
  int last_id;
};

static void
add_kernel_row (KernelScene *self, GString *rows, const TableKernel *kernel, double start_us)
{
  const SceneRatios *ratios = &kernel->ratios;

  g_string_append_printf (
      rows,
      "1,%d,2,%s,%s,%s,%s,%.3f,%.3f,%d,\"%s\",FLOAT;FLOAT;FLOAT,\"%s\",FLOAT,%g,%g,%g,%g,%g\n",
      self->last_id, kernel->name != NULL ? kernel->name : kernel->type, kernel->type,
      kernel->state != NULL ? kernel->state : "dynamic",
      kernel->core != NULL ? kernel->core : "AI_VECTOR_CORE", EPOCH_US + start_us, kernel->dur_us,
      kernel->block_dim > 0 ? kernel->block_dim : 40, kernel->inputs != NULL ? kernel->inputs : "8",
      kernel->outputs != NULL ? kernel->outputs : "8", ratios->mac, ratios->cube_mte2,
      ratios->fixpipe, ratios->vec, ratios->vector_mte2);
}

void
kernel_scene_add (KernelScene *self, TableKernel kernel)
{
  self->last_id++;
  add_kernel_row (self, self->kernels, &kernel, self->end_us + kernel.gap_us);
  self->end_us += kernel.gap_us + kernel.dur_us;
}

KernelScene *
kernel_scene_new (void)
{
  KernelScene *self = g_new0 (KernelScene, 1);

  self->dir = g_build_filename (msp_test_scratch_dir (), "scene_ascend_pt", NULL);
  self->events = g_string_new (NULL);
  self->transfers = g_string_new (NULL);
  self->kernels = g_string_new (
      "Step Id,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),Duration(us),"
      "Block Dim,Input Shapes,Input Data Types,Output Shapes,Output Data Types,aic_mac_ratio,"
      "aic_mte2_ratio,aic_fixpipe_ratio,aiv_vec_ratio,aiv_mte2_ratio\n");
  add_kernel_row (self, self->kernels, &(TableKernel){ "Close", 1, .ratios.vec = 1 },
                  KERNEL_SCENE_STEP_US - 1);
  kernel_scene_add (self, (TableKernel){ "Open", 1, .ratios.vec = 1 });
  return self;
}

void
kernel_scene_free (KernelScene *self)
{
  g_string_free (self->kernels, TRUE);
  g_string_free (self->events, TRUE);
  g_string_free (self->transfers, TRUE);
  g_free (self->dir);
  g_free (self);
}

void
kernel_scene_add_transfer (KernelScene *self, TableTransfer transfer)
{
  g_autofree char *name = g_strdup_printf ("hcom_allReduce__1_%d_1", ++self->last_id);

  g_string_append_printf (self->kernels,
                          "1,N/A,N/A,%s,hcom_allReduce_,N/A,HCCL,%.3f,%.3f,0,,,,,,,,,\n", name,
                          EPOCH_US + transfer.start_us, transfer.dur_us);
  g_string_append_printf (self->transfers,
                          "%s\"%s@1\":{\"Communication Time Info\":{\"Start Timestamp(us)\":%.3f,"
                          "\"Elapse Time(ms)\":%.6f},\"Communication Bandwidth Info\":{\"%s\":"
                          "{\"Transit Size(MB)\":%.6f,\"Transit Time(ms)\":%.6f}}}",
                          self->transfers->len > 0 ? "," : "", name, EPOCH_US + transfer.start_us,
                          transfer.dur_us / 1e3, transfer.transport, transfer.size_mb,
                          transfer.transit_us / 1e3);
}

void
kernel_scene_set_clock (KernelScene *self, double start_us, int mhz)
{
  g_string_append_printf (self->events,
                          ",{\"ph\":\"C\",\"name\":\"AI Core Freq\",\"pid\":1,\"tid\":0,"
                          "\"ts\":\"%.3f\",\"args\":{\"MHz\":%d}}",
                          EPOCH_US + start_us, mhz);
}

void
kernel_scene_add_runtime_call (KernelScene *self, const char *name, double start_us)
{
  g_string_append_printf (self->events,
                          ",{\"ph\":\"X\",\"name\":\"%s\",\"pid\":2,\"tid\":7,\"ts\":\"%.3f\","
                          "\"dur\":5,\"args\":{\"level\":\"acl\"}}",
                          name, EPOCH_US + start_us);
}

void
kernel_scene_add_file (const KernelScene *self, const char *path, const char *contents)
{
  g_free (msp_test_write_file (self->dir, path, contents));
}

MspTestRun *
advise_on (const char *path, const char *setting)
{
  return msp_test_run ("--plugins", "advisor", "--format", "json", path,
                       setting != NULL ? "--set" : NULL, setting, NULL);
}

MspTestRun *
kernel_scene_advise (const KernelScene *self, const char *setting)
{
  g_autofree char *transfers =
      g_strdup_printf ("{\"step1\":{\"collective\":{%s}}}", self->transfers->str);
  g_autofree char *trace = g_strdup_printf (
      "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"AI Core Freq\"}},"
      "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":2,\"args\":{\"name\":\"CANN\"}}%s]",
      self->events->str);

  kernel_scene_add_file (self, "profiler_info_0.json", "{\"rank_id\":0}");
  kernel_scene_add_file (
      self, "PROF_1/device_0/info.json.0",
      "{\"DeviceInfo\":[{\"ai_core_num\":20,\"aiv_num\":40,\"aic_frequency\":\"1800\"}]}");
  kernel_scene_add_file (self, "ASCEND_PROFILER_OUTPUT/kernel_details.csv", self->kernels->str);
  if (self->transfers->len > 0)
    kernel_scene_add_file (self, "ASCEND_PROFILER_OUTPUT/communication.json", transfers);
  if (self->events->len > 0)
    kernel_scene_add_file (self, "ASCEND_PROFILER_OUTPUT/trace_view.json", trace);
  return advise_on (self->dir, setting);
}

JsonObject *
find_finding_with (const MspTestRun *run, const char *rule, const char *name)
{
  g_autofree char *id = g_strconcat ("advisor.", rule, NULL);
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);

      if (g_str_equal (json_object_get_string_member (finding, "id"), id)
          && json_object_has_member (json_object_get_object_member (finding, "evidence"), name))
        return finding;
    }
  return NULL;
}

const char *
cell_text (JsonObject *table, guint row, const char *column)
{
  return json_node_get_string (msp_test_cell (table, row, column));
}

void
expect_job_silence (const MspTestRun *run, const char *rule, const char *outcome)
{
  g_autofree char *id = g_strconcat ("advisor.", rule, NULL);
  JsonObject *rules = msp_test_table (run, "advisor", "job_rules");

  g_assert_null (msp_test_finding (run, id));
  g_assert_cmpstr (cell_text (rules, (guint)msp_test_find_row (rules, "rule", rule), "outcome"), ==,
                   outcome);
}
