/* The library against the double of MSPTI. */
#include "tests/libmonitor/helpers.h"

#include <string.h>

#define KERNELS_PER_THREAD 25000

static FakeMspti *
start_fake (const char *path, const char *kinds)
{
  FakeMspti *fake = load_fake (path);

  assert_ok (mspmon_start (kinds, OPTIONS (.mspti_path = path)));
  return fake;
}

static void
stop_and_expect (FakeMspti *fake, const char *expected)
{
  assert_ok (mspmon_stop ());
  g_assert_true (fake->is_idle ());

  g_autofree char *text = describe_records ();
  g_assert_cmpstr (text, ==, expected);
}

static void
test_every_field_of_every_kind (void)
{
  FakeMspti *fake = start_fake (FAKE_MSPTI, EVERY_KIND);

  g_assert_cmpuint (counts_now ().mspti_kinds, ==, 127);
  g_assert_cmpstr (fake->disabled_domain, ==, "communication");
  fake->emit (&(FakeCall){ FAKE_MEMORY });
  emit_every_kind (fake, 1);
  stop_and_expect (
      fake,
      "8 launch|||| 1790000000000001000+501 #1 pid=41 tid=42\n"
      "16 launch|||| 1790000000000002000+501 #2 pid=41 tid=42\n"
      "32 launch|||| 1790000000000003000+501 #3 pid=41 tid=42\n"
      "64 launch|||| 1790000000000004000+501 #4 pid=41 tid=42\n"
      "2 Add||KERNEL_AIVEC|| 1790000000000010001+390003 #1 device=3 stream=2\n"
      "4 hcom_allReduce_||FP16|g0|RING 1790000000000500000+200007 #3 device=3 stream=5 count=64\n"
      "1 step 1|train||| 1790000000000000000+900000 #1 pid=41 tid=42\n"
      "1 step 1|train||| 1790000000000009000+791000 #1 device=3 stream=2\n");
}

static void
test_odd_records (void)
{
  FakeMspti *fake = start_fake (FAKE_MSPTI, "Kernel,Communication");
  char name[] = "gone";

  fake->emit (&(FakeKernel){ FAKE_KERNEL, 5, 9, 0, 0, 0, NULL, name });
  fake->complete_buffer ();
  name[0] = 'X';
  fake->emit (&(FakeCommunication){ FAKE_COMMUNICATION, 13, 1, 0, 0, 5, 9 });
  fake->emit (&(FakeCommunication){ FAKE_COMMUNICATION, 65535, 1, 0, 0, 5, 9 });
  mspmon_mark ("not asked for", NULL);
  stop_and_expect (fake, "2 gone|||| 5+4 #0 device=0 stream=0\n"
                         "4 ||INVALID_TYPE|| 5+4 #0 device=0 stream=0 count=1\n"
                         "4 ||INVALID_TYPE|| 5+4 #0 device=0 stream=0 count=1\n");
}

static void
test_markers_pair_in_any_order (void)
{
  const FakeMarker edges[] = {
    { FAKE_MARKER, 16, 0, 10, 7, 41, 42, "range", "train" },
    { FAKE_MARKER, 32, 0, 30, 7, 41, 43, "", "" },
    { FAKE_MARKER, 16, 1, 20, 7, 0, 2, "", "" },
    { FAKE_MARKER, 32, 1, 45, 7, 0, 2, NULL, NULL },
  };

  for (guint order = 0; order < 256; order++)
    {
      guint places[] = { order & 3, order >> 2 & 3, order >> 4 & 3, order >> 6 };

      if ((1U << places[0] | 1U << places[1] | 1U << places[2] | 1U << places[3]) != 15)
        continue;
      FakeMspti *fake = start_fake (FAKE_MSPTI, "Marker");
      for (guint i = 0; i < 4; i++)
        fake->emit (&edges[places[i]]);
      assert_ok (mspmon_stop ());

      g_autofree char *text = describe_records ();
      g_assert_nonnull (strstr (text, "1 range|train||| 10+20 #7 pid=41 tid=42\n"));
      g_assert_nonnull (strstr (text, "1 range|train||| 20+25 #7 device=0 stream=2\n"));
      g_assert_cmpuint (counts_now ().held, ==, 2);
    }
}

static void
test_instants_and_unmatched_ends (void)
{
  FakeMspti *fake = start_fake (FAKE_MSPTI, "Marker");

  fake->emit (&(FakeMarker){ FAKE_MARKER, 4, 0, 5, 1, 41, 42 });
  fake->emit (&(FakeMarker){ FAKE_MARKER, 1, 0, 6, 2, 41, 42, "host", "" });
  fake->emit (&(FakeMarker){ FAKE_MARKER, 8, 0, 7, 3, 41, 42, "both", "d" });
  fake->emit (&(FakeMarker){ FAKE_MARKER, 2, 0, 8, 4, 41, 42, "plain", "d" });
  fake->complete_buffer ();
  fake->emit (&(FakeMarker){ FAKE_MARKER, 8, 1, 9, 3, 0, 2 });
  fake->emit (&(FakeMarker){ FAKE_MARKER, 4, 0, 10, 4, 41, 42 });
  stop_and_expect (fake, "1 host|default||| 6+0 #2 pid=41 tid=42\n"
                         "1 both|d||| 7+0 #3 pid=41 tid=42\n"
                         "1 both|d||| 9+0 #3 device=0 stream=2\n"
                         "1 plain|d||| 8+2 #4 pid=41 tid=42\n");
}

static gpointer
launch_kernels (gpointer thread)
{
  FakeMspti *fake = load_fake (FAKE_MSPTI);
  guint64 first_id = (guint64)GPOINTER_TO_UINT (thread) * KERNELS_PER_THREAD;

  for (guint64 id = first_id; id < first_id + KERNELS_PER_THREAD; id++)
    {
      fake->emit (&(FakeKernel){ FAKE_KERNEL, id, 2 * id, 0, 1, id, "AI_CORE", "MatMul" });
      if (id % KERNELS_PER_THREAD == 100)
        fake->hold_buffer ();
    }
  return NULL;
}

static int
tick_off (const MspmonRecord *record, void *seen)
{
  g_assert_cmpuint (record->end_ns, ==, 2 * record->id);
  g_assert_cmpint (((char *)seen)[record->id]++, ==, 0);
  return 0;
}

static void
test_buffers_complete_on_many_threads (void)
{
  g_autofree char *seen = g_malloc0_n (4, KERNELS_PER_THREAD);
  FakeMspti *fake = start_fake (FAKE_MSPTI, "Kernel");

  run_on_four_threads (launch_kernels);
  assert_ok (mspmon_read (tick_off, seen));
  g_assert_null (memchr (seen, 0, (gsize)4 * KERNELS_PER_THREAD));
  assert_ok (mspmon_stop ());
  g_assert_true (fake->is_idle ());
}

static void
test_lent_buffers_are_bounded (void)
{
  FakeMspti *fake = start_fake (FAKE_MSPTI, "Kernel");

  for (int i = 0; i < 35; i++)
    {
      fake->emit (&(FakeKernel){ FAKE_KERNEL, 1, 2 });
      fake->hold_buffer ();
    }
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (counts_now ().held, ==, 32);
  g_assert_cmpuint (counts_now ().refused_buffers, ==, 3);
  g_assert_cmpuint (counts_now ().dropped, ==, 3);
}

static void
test_missing_mspti (void)
{
  g_autofree char *absent = g_build_filename (msp_test_scratch_dir (), "libmspti.so", NULL);

  assert_fails (mspmon_start ("Marker,Kernel", OPTIONS (.mspti_path = absent)), MSPMON_ERROR_DEVICE,
                absent);
  assert_fails (mspmon_start ("API", OPTIONS (.mspti_path = "")), MSPMON_ERROR_DEVICE,
                "API records need MSPTI");
  assert_fails (mspmon_start ("Kernel", OPTIONS (.mspti_path = "libc.so.6")), MSPMON_ERROR_DEVICE,
                "has no msptiSubscribe");
  g_assert_cmpuint (mspmon_range_start ("not running", NULL), ==, 0);
}

static void
test_old_cann (void)
{
  FakeMspti *fake = load_fake (OLD_FAKE_MSPTI);

  assert_fails (mspmon_start ("Kernel,Communication", OPTIONS (.mspti_path = OLD_FAKE_MSPTI)),
                MSPMON_ERROR_DEVICE, "enable Communication (result 1)");
  g_assert_true (fake->is_idle ());
  start_fake (OLD_FAKE_MSPTI, "Marker,Kernel,API");
  fake->emit (&(FakeMarker){ FAKE_MARKER, 1, 0, 6, 2, 41, 42, "old" });
  stop_and_expect (fake, "1 old|default||| 6+0 #2 pid=41 tid=42\n");
}

static void
test_second_subscriber (void)
{
  FakeMspti *fake = load_fake (FAKE_MSPTI);
  void *profiler = NULL;

  g_assert_cmpuint (fake->subscribe (&profiler, NULL, NULL), ==, 0);
  assert_fails (mspmon_start ("Kernel", NULL), MSPMON_ERROR_DEVICE, "another subscriber");
  assert_ok (mspmon_start ("Marker", NULL));
  g_assert_cmpuint (counts_now ().mspti_kinds, ==, 0);
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (fake->unsubscribe (profiler), ==, 0);

  assert_ok (mspmon_start ("Marker", NULL));
  g_assert_cmpuint (counts_now ().mspti_kinds, ==, MSPMON_KIND_MARKER);
  stop_and_expect (fake, "");
}

static void
test_refusals_are_passed_on (void)
{
  FakeMspti *fake = load_fake (FAKE_MSPTI);

  fake->enable_result = 6;
  assert_fails (mspmon_start ("Kernel", NULL), MSPMON_ERROR_DEVICE, "LD_PRELOAD");
  fake->enable_result = 0;

  start_fake (FAKE_MSPTI, "Kernel");
  fake->flush_result = 4;
  assert_fails (mspmon_stop (), MSPMON_ERROR_DEVICE, "offline");
  fake->flush_result = 0;
  g_assert_true (fake->is_idle ());
}

static void
be_a_worker (void)
{
  assert_ok (mspmon_stop ());
  assert_fails (mspmon_start ("Kernel", NULL), MSPMON_ERROR_DEVICE, "forked");
  assert_ok (mspmon_start ("Marker", NULL));
  g_assert_cmpuint (counts_now ().mspti_kinds, ==, 0);
}

static void
test_child_leaves_mspti_alone (void)
{
  FakeMspti *fake = start_fake (FAKE_MSPTI, "Kernel");

  fake->emit (&(FakeKernel){ FAKE_KERNEL, 5, 9, 0, 0, 1, "T", "K" });
  run_in_child (be_a_worker);
  stop_and_expect (fake, "2 K||T|| 5+4 #1 device=0 stream=0\n");
}

void
add_device_tests (void)
{
  g_test_add_func ("/device/every-field-of-every-kind", test_every_field_of_every_kind);
  g_test_add_func ("/device/odd-records", test_odd_records);
  g_test_add_func ("/device/markers-pair-in-any-order", test_markers_pair_in_any_order);
  g_test_add_func ("/device/instants-and-unmatched-ends", test_instants_and_unmatched_ends);
  g_test_add_func ("/device/buffers-complete-on-many-threads",
                   test_buffers_complete_on_many_threads);
  g_test_add_func ("/device/lent-buffers-are-bounded", test_lent_buffers_are_bounded);
  g_test_add_func ("/device/missing-mspti", test_missing_mspti);
  g_test_add_func ("/device/old-cann", test_old_cann);
  g_test_add_func ("/device/second-subscriber", test_second_subscriber);
  g_test_add_func ("/device/refusals-are-passed-on", test_refusals_are_passed_on);
  g_test_add_func ("/device/child-leaves-mspti-alone", test_child_leaves_mspti_alone);
}
