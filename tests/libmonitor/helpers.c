#include "tests/libmonitor/helpers.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void
assert_ok (MspmonStatus status)
{
  if (status != MSPMON_OK)
    g_error ("status %d: %s", status, mspmon_error ());
}

void
assert_fails (MspmonStatus status, MspmonStatus expected, const char *words)
{
  g_assert_cmpint (status, ==, expected);
  if (strstr (mspmon_error (), words) == NULL)
    g_error ("'%s' is not in: %s", words, mspmon_error ());
}

MspmonCounts
counts_now (void)
{
  MspmonCounts counts = { .struct_size = sizeof counts };

  assert_ok (mspmon_get_counts (&counts));
  return counts;
}

static int
describe (const MspmonRecord *record, void *text)
{
  const char *keys[] = { "pid", "tid", "device", "stream", "count" };
  gint64 numbers[] = { record->process_id, record->thread_id, record->device_id, record->stream_id,
                       record->element_count };

  g_string_append_printf (text, "%u %s|%s|%s|%s|%s %ld+%ld #%lu", record->kind, record->name,
                          record->domain, record->type, record->group, record->algorithm,
                          record->start_ns, record->end_ns - record->start_ns, record->id);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (numbers[i] != -1)
      g_string_append_printf (text, " %s=%ld", keys[i], numbers[i]);
  g_string_append_c (text, '\n');
  return 0;
}

char *
describe_records (void)
{
  GString *text = g_string_new (NULL);

  assert_ok (mspmon_read (describe, text));
  return g_string_free (text, FALSE);
}

FakeMspti *
load_fake (const char *path)
{
  void *library = dlopen (path, RTLD_NOW | RTLD_NODELETE);

  g_assert_nonnull (library);
  FakeMspti *fake = dlsym (library, "fake_mspti");
  dlclose (library);
  return fake;
}

void
emit_every_kind (FakeMspti *fake, guint count)
{
  static const uint32_t calls[] = { FAKE_API, FAKE_ACL_API, FAKE_NODE_API, FAKE_RUNTIME_API };

  for (guint64 i = 0; i < count; i++)
    {
      guint64 at_ns = EPOCH_NS + i * 1000003;
      g_autofree char *step = g_strdup_printf ("step %lu", i + 1);
      const char *name = g_intern_string (step);

      fake->emit (&(FakeMarker){ FAKE_MARKER, 16, 0, at_ns, i + 1, 41, 42, name, "train" });
      for (guint64 j = 0; j < G_N_ELEMENTS (calls); j++)
        fake->emit (&(FakeCall){ calls[j], at_ns + 1000 * (j + 1), at_ns + 1000 * (j + 1) + 501, 41,
                                 42, 8 * i + j + 1, "launch" });
      fake->emit (&(FakeMarker){ FAKE_MARKER, 16, 1, at_ns + 9000, i + 1, 3, 2, "", NULL });
      fake->emit (&(FakeKernel){ FAKE_KERNEL, at_ns + 10001, at_ns + 400004 + i, 3, 2, 8 * i + 1,
                                 "KERNEL_AIVEC", "Add" });
      fake->emit (&(FakeCommunication){ FAKE_COMMUNICATION, 3, 64, 3, 5, at_ns + 500000,
                                        at_ns + 700007, "RING", "hcom_allReduce_", "g0",
                                        8 * i + 3 });
      fake->emit (&(FakeMarker){ FAKE_MARKER, 32, 0, at_ns + 900000, i + 1, 41, 42, NULL, NULL });
      fake->emit (&(FakeMarker){ FAKE_MARKER, 32, 1, at_ns + 800000, i + 1, 3, 2, "", "" });
    }
}

void
run_on_four_threads (GThreadFunc work)
{
  GThread *threads[4];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("job", work, GUINT_TO_POINTER (i));
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

void
run_in_child (void (*work) (void))
{
  int status = 0;
  pid_t child = fork ();

  if (child == 0)
    {
      alarm (60); /* ends it if it is stuck on a lock of its parent's */
      work ();
      _exit (0);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_unsetenv ("RANK");
  g_unsetenv ("RANK_ID");
  add_host_tests ();
  add_device_tests ();
  add_stream_tests ();
  add_save_tests ();
  return g_test_run ();
}
