#include "tests/watch/fixtures.h"

#include "core/base/config.h"

#define FIRST_US G_GINT64_CONSTANT (1767225600000000)
#define STEP_US 10000

static void
append_steps (GString *text, Rank rank, const char *category)
{
  gint64 start_us = FIRST_US + rank.capture * G_GINT64_CONSTANT (1000000) + rank.skew_ms * 1000L;

  for (int i = 0; i < 3; i++, start_us += STEP_US + rank.extra_us)
    g_string_append_printf (
        text,
        "%s{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"ProfilerStep#%d\",\"pid\":1,\"tid\":1,"
        "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%d},\n"
        "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::mm\",\"pid\":1,\"tid\":1,"
        "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%d}",
        i > 0 ? ",\n" : "", category, (rank.repeats ? 0 : 10 * rank.capture) + i + 1, start_us,
        STEP_US + rank.extra_us, start_us + 10, STEP_US + rank.extra_us - 20);
}

char *
trace_text (Rank rank)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "{\"schemaVersion\":1,\"distributedInfo\":{\"rank\":%d", rank.rank);
  if (rank.world_size > 0)
    g_string_append_printf (text, ",\"world_size\":%d", rank.world_size);
  g_string_append (text, "},\"traceEvents\":[");
  append_steps (text, rank, "user_annotation");
  return g_string_free (g_string_append (text, "]}"), FALSE);
}

char *
write_trace (const char *dir, Rank rank)
{
  g_autofree char *text = trace_text (rank);
  g_autofree char *name =
      g_strdup_printf ("host_%d.17672256%011d.pt.trace.json", 100 + rank.rank, rank.capture);

  return msp_test_write_file (dir, name, text);
}

void
write_capture (const char *dir, int capture)
{
  for (int rank = 0; rank < 2; rank++)
    g_free (write_trace (dir, (Rank){ capture, rank, 2 }));
}

static void
write_within (const char *dir, const char *name, const char *file, const char *contents)
{
  g_autofree char *path = g_build_filename (name, file, NULL);

  g_free (msp_test_write_file (dir, path, contents));
}

void
write_collecting (const char *dir, const char *name)
{
  write_within (dir, name, "FRAMEWORK/torch.op_range", "raw");
  write_within (dir, name, "PROF_000001_1_A/device_0/data/stars_soc.data.0.slice_0", "raw");
}

void
write_raw (const char *dir, const char *name, int rank, const char *export_type)
{
  g_autofree char *file = g_strdup_printf ("profiler_info_%d.json", rank);
  g_autofree char *info = g_strdup_printf (
      "{\"config\":{\"experimental_config\":{\"_export_type\":[%s]}},\"rank_id\":%d}", export_type,
      rank);

  write_collecting (dir, name);
  write_within (dir, name, file, info);
}

void
write_output (const char *dir, const char *name, const char *file, const char *contents)
{
  g_autofree char *path = g_build_filename ("ASCEND_PROFILER_OUTPUT", file, NULL);

  write_within (dir, name, path, contents);
}

void
write_parsed (const char *dir, const char *name, Rank rank)
{
  g_autoptr (GString) text = g_string_new ("[");
  g_autofree char *metadata =
      g_strdup_printf ("{\"distributed_args\":{\"world_size\":%d}}", rank.world_size);

  append_steps (text, rank, "cpu_op");
  if (rank.world_size > 0)
    write_within (dir, name, "profiler_metadata.json", metadata);
  write_output (dir, name, "trace_view.json", g_string_append_c (text, ']')->str);
}

GSubprocess *
start_program (const char *const *arguments)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GPtrArray) command = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  const char *home = msp_test_scratch_dir ();

  g_subprocess_launcher_setenv (launcher, "XDG_CONFIG_HOME", home, TRUE);
  g_subprocess_launcher_setenv (launcher, "XDG_DATA_HOME", home, TRUE);
  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C", TRUE);
  g_ptr_array_add (command, (gpointer)msp_test_program ());
  for (; *arguments != NULL; arguments++)
    g_ptr_array_add (command, (gpointer)*arguments);
  g_ptr_array_add (command, NULL);

  GSubprocess *process =
      g_subprocess_launcher_spawnv (launcher, (const char *const *)command->pdata, &error);

  g_assert_no_error (error);
  return process;
}

JsonObject *
read_json (const char *dir, const char *relative_path)
{
  g_autofree char *path = g_build_filename (dir, relative_path, NULL);
  g_autoptr (GError) error = NULL;
  JsonObject *object =
      g_file_test (path, G_FILE_TEST_EXISTS) ? msp_config_read_object (path, &error) : NULL;

  g_assert_no_error (error);
  return object;
}

guint
count_captures (JsonObject *index)
{
  return json_array_get_length (json_object_get_array_member (index, "captures"));
}

JsonObject *
capture_at (JsonObject *index, guint position)
{
  g_assert_cmpuint (position, <, count_captures (index));
  return json_array_get_object_element (json_object_get_array_member (index, "captures"), position);
}

JsonObject *
await_captures (const char *output_dir, guint count)
{
  for (;; g_usleep (count > 100 ? 500000 : 10000))
    {
      g_autoptr (JsonObject) index = read_json (output_dir, "index.json");

      if (index != NULL && count_captures (index) >= count)
        return g_steal_pointer (&index);
    }
}
