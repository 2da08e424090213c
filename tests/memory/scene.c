#include "scene.h"

enum {
  STEP_US = 100000,
  EVENT_US = 100,
};

typedef struct {
  const char *name;
  int size_mib;
  int start_us;
  int release_us; /* 0 while it is held */
  int total_mib;
  int release_total_mib;
} Block;

struct Scene {
  GArray *blocks;
  GString *samples;
  int step;
  int now_us;
  int allocated_mib;
  int reserved_mib;
};

Scene *
scene_new (int older_mib)
{
  Scene *self = g_new0 (Scene, 1);

  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  self->samples = g_string_new ("Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB)\n");
  self->allocated_mib = older_mib;
  scene_next_step (self);
  return self;
}

static void
change (Scene *self, int size_mib)
{
  self->now_us += EVENT_US;
  self->allocated_mib += size_mib;
  self->reserved_mib = MAX (self->reserved_mib, self->allocated_mib);
  g_string_append_printf (self->samples, "PTA,%d,%d,%d\n", self->now_us, self->allocated_mib,
                          self->reserved_mib);
}

int
scene_allocate (Scene *self, const char *name, int size_mib)
{
  change (self, size_mib);

  Block block = { name, size_mib, self->now_us, 0, self->allocated_mib };
  g_array_append_val (self->blocks, block);
  return (int)self->blocks->len - 1;
}

void
scene_release (Scene *self, int block)
{
  Block *held = &g_array_index (self->blocks, Block, block);

  change (self, -held->size_mib);
  held->release_us = self->now_us;
  held->release_total_mib = self->allocated_mib;
}

void
scene_reserve (Scene *self, int total_mib)
{
  self->reserved_mib = total_mib;
}

void
scene_wait (Scene *self, int duration_ms)
{
  self->now_us += 1000 * duration_ms;
}

void
scene_next_step (Scene *self)
{
  self->step++;
  self->now_us = self->step * STEP_US;
}

void
scene_sample (Scene *self, const char *component, int reserved_mib)
{
  g_string_append_printf (self->samples, "%s,%d,,%d\n", component, self->now_us, reserved_mib);
}

static char *
format_blocks (const Scene *self)
{
  GString *text = g_string_new ("Name,Size(KB),Allocation Time(us),Allocation Total Allocated(MB),"
                                "Release Time(us),Release Total Allocated(MB)\n");

  for (guint i = 0; i < self->blocks->len; i++)
    {
      const Block *block = &g_array_index (self->blocks, Block, i);

      g_string_append_printf (text, "%s,%d,%d,%d,", block->name, block->size_mib * 1024,
                              block->start_us, block->total_mib);
      if (block->release_us > 0)
        g_string_append_printf (text, "%d,%d\n", block->release_us, block->release_total_mib);
      else
        g_string_append (text, ",\n");
    }
  return g_string_free (text, FALSE);
}

static char *
format_trace (const Scene *self)
{
  GString *text = g_string_new ("[");

  for (int step = 1; step <= self->step; step++)
    g_string_append_printf (text,
                            "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"ProfilerStep#%d\","
                            "\"pid\":1,\"tid\":1,\"ts\":\"%d\",\"dur\":%d}%c",
                            step, step * STEP_US, STEP_US - 1, step < self->step ? ',' : ']');
  return g_string_free (text, FALSE);
}

char *
scene_write (Scene *self, const char *dir, int rank)
{
  g_autofree char *root = g_strdup_printf ("%s/rank%d_ascend_pt", dir, rank);
  g_autofree char *info_name = g_strdup_printf ("profiler_info_%d.json", rank);
  g_autofree char *info = g_strdup_printf ("{\"rank_id\": %d}", rank);
  g_autofree char *blocks = format_blocks (self);
  g_autofree char *trace = format_trace (self);
  char *tables = g_build_filename (root, "ASCEND_PROFILER_OUTPUT", NULL);

  g_free (msp_test_write_file (root, info_name, info));
  g_free (msp_test_write_file (tables, "operator_memory.csv", blocks));
  g_free (msp_test_write_file (tables, "memory_record.csv", self->samples->str));
  g_free (msp_test_write_file (tables, "trace_view.json", trace));
  g_array_unref (self->blocks);
  g_string_free (self->samples, TRUE);
  g_free (self);
  return tables;
}

MspTestRun *
run_memory (const char *input, const char *setting)
{
  MspTestRun *run = msp_test_run ("--plugins", "memory", "--format", "json", input,
                                  setting != NULL ? "--set" : NULL, setting, NULL);

  msp_test_assert_exit (run, 0);
  return run;
}

MspTestRun *
run_scene (Scene *self, const char *setting)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (scene_write (self, dir, 0));
  return run_memory (dir, setting);
}

JsonNode *
cell (const MspTestRun *run, const char *table, int row, const char *column)
{
  return msp_test_cell (msp_test_table (run, "memory", table), (guint)row, column);
}

static double
in_mib (JsonNode *bytes)
{
  g_assert_false (json_node_is_null (bytes));
  return json_node_get_double (bytes) / MIB;
}

double
cell_mib (const MspTestRun *run, const char *table, int row, const char *column)
{
  return in_mib (cell (run, table, row, column));
}

double
evidence_mib (JsonObject *finding, const char *name)
{
  return in_mib (msp_test_evidence (finding, name));
}

double
holder_mib (const MspTestRun *run, const char *holder, const char *column)
{
  int row = msp_test_find_row (msp_test_table (run, "memory", "holders"), "holder", holder);

  g_assert_cmpint (row, >=, 0);
  return cell_mib (run, "holders", row, column);
}

JsonObject *
expect_finding (const MspTestRun *run, const char *id, const char *severity)
{
  JsonObject *finding = msp_test_finding (run, id);

  g_assert_nonnull (finding);
  g_assert_cmpstr (json_object_get_string_member (finding, "severity"), ==, severity);
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
  g_assert_null (strchr (json_object_get_string_member (finding, "title"), '{'));
  g_assert_null (strchr (json_object_get_string_member (finding, "remedy"), '{'));
  return finding;
}

void
assert_calm (const MspTestRun *run)
{
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  expect_finding (run, "memory.peak", "info");
  for (guint i = 0; i < json_array_get_length (findings); i++)
    g_assert_cmpstr (
        json_object_get_string_member (json_array_get_object_element (findings, i), "severity"), ==,
        "info");
}
