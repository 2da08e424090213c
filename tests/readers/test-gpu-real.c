/* Real Kineto, Nsight and MindSpore profiles, against figures computed from the raw files, and the
 * damaged traces of the reference material. */
#include "core/parse/number.h"
#include "tests/readers/load-support.h"

#include <gio/gio.h>

#define NONE MSP_NULL_I32

typedef struct {
  const char *set;
  const char *format_and_platform;
  guint profiles;
  /* The rest is of the first profile. */
  gint32 rank;
  gint32 device;
  MspTotal compute;
  MspTotal communication;
  MspTotal copies;
  gint64 host_ops; /* with annotations and step marks */
  gint64 steps;
  gint64 first_step;
} KnownSet;

/* clang-format off */
static const KnownSet known_sets[] = {
  { "kineto/alexnet.pt.trace.json.gz", "kineto cuda", 1, 0, 0,
    { 79, 10692000 }, { 0, 0 }, { 19, 55511000 }, 359 + 8, 1, MSP_NULL_I64 },
  { "kineto/nccl-2rank", "kineto cuda", 2, 0, 0,
    { 1144, 210320000 }, { 10, 396199000 }, { 50, 1325000 }, 2329 + 73, 2, 551 },
  { "kineto/qwen-h100.pt.trace.json.gz", "kineto cuda", 1, NONE, 0,
    { 1465, 45432698 }, { 0, 0 }, { 242, 214602 }, 4186 + 1, 1, 6 },
  { "kineto/qwen-mi300.pt.trace.json.gz", "kineto rocm", 1, NONE, 2,
    { 1516, 43062042 }, { 0, 0 }, { 1, 760 }, 4619 + 1, 1, 6 },
  { "kineto-2021-resnet50", "kineto cuda", 1, NONE, 0,
    { 8868, 594868000 }, { 0, 0 }, { 390, 19545000 }, 20562, 6, 5 },
  { "kineto-dlrm-8rank", "kineto cuda", 8, 0, 0,
    { 237, 1034000 }, { 8, 5798000 }, { 16, 19000 }, 1633 + 40, 1, 10 },
  { "kineto-memory-no-steps", "kineto cuda", 1, NONE, 0,
    { 549, 89730099 }, { 0, 0 }, { 11, 1918951 }, 2851, 1, MSP_NULL_I64 },
  { "kineto-no-kernels", "kineto cpu", 1, NONE, NONE,
    { 0, 0 }, { 0, 0 }, { 0, 0 }, 2752, 1, MSP_NULL_I64 },
  { "kineto-stack-modules", "kineto cuda", 1, NONE, 0,
    { 48, 1238693 }, { 0, 0 }, { 0, 0 }, 273 + 15, 3, 7 },
  { "nsys-h100-2gpu", "nsight cuda", 2, NONE, 0,
    { 1721, 22385163 }, { 0, 0 }, { 463, 940505084 }, 8391, 1, MSP_NULL_I64 },
  { "mindspore-ascend-1x", "mindspore ascend", 1, NONE, 1,
    { 2817, 1771382850 }, { 158, 1867601350 }, { 0, 0 }, 14, 14, 1 },
  { "mindspore-gpu", "mindspore cuda", 1, 0, 0,
    { 330, 3864156 }, { 0, 0 }, { 0, 0 }, 330 + 15, 15, 1 },
  { "mindspore-cpu", "mindspore cpu", 1, 0, NONE,
    { 0, 0 }, { 0, 0 }, { 0, 0 }, 1000, 1, MSP_NULL_I64 },
};
/* clang-format on */

static char *
zip_set (const char *path)
{
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return msp_test_pack (path, "bundle.zip", TRUE);

  const char *folder = msp_test_scratch_dir ();
  g_autoptr (GFile) source = g_file_new_for_path (path);
  g_autoptr (GFile) copy = g_file_new_build_filename (folder, strrchr (path, '/') + 1, NULL);

  g_assert_true (g_file_copy (source, copy, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  return msp_test_pack (folder, "bundle.zip", TRUE);
}

static void
assert_kernels (const MspLoaded *loaded, guint profile, int kind, MspTotal expected)
{
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, kind).count, ==, expected.count);
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, kind).sum, ==, expected.sum);
}

static void
test_known_counts (gconstpointer data)
{
  const KnownSet *known = data;
  g_autofree char *path = msp_test_find_set (known->set);

  if (path == NULL)
    return;

  g_autofree char *zip = zip_set (path);
  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  g_autoptr (MspLoaded) zipped = msp_test_load (zip);
  const MspProfile *first = msp_model_profile (loaded->model, 0);
  g_autofree char *kind = g_strjoin (" ", first->format, first->platform, NULL);

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, known->profiles);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
  g_assert_cmpstr (kind, ==, known->format_and_platform);
  g_assert_cmpint (first->rank, ==, known->rank);
  g_assert_cmpint (first->device, ==, known->device);
  assert_kernels (loaded, 0, MSP_KERNEL_COMPUTE, known->compute);
  assert_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION, known->communication);
  assert_kernels (loaded, 0, MSP_KERNEL_COPY, known->copies);
  g_assert_cmpint (msp_loaded_host_events (loaded, MSP_HOST_OP)
                       + msp_loaded_host_events (loaded, MSP_HOST_STEP),
                   ==, known->host_ops);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_STEPS), ==, known->steps);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_STEPS, "step", 0), ==,
                   known->first_step);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (loaded, zipped, table);
}

static void
test_earlier_launches_are_in_no_step (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("kineto/qwen-mi300.pt.trace.json.gz");

  if (loaded == NULL)
    return;
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "step"), ==, 1517 - 463);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "module"), ==, 1517 - 463);
  /* Its 2588 memory events name device 0, and its kernels device 2. */
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_MEMORY_SAMPLES), ==, 2588);
}

static void
test_collectives_are_named_by_their_calls (void)
{
  static const char *const types[] = { "alltoall", "alltoall", "allreduce", "allreduce",
                                       "allgather" };
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("kineto/nccl-2rank");

  if (loaded == NULL)
    return;
  for (gint64 i = 0; i < (gint64)G_N_ELEMENTS (types); i++)
    g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_COLLECTIVES, "type", i), ==, types[i]);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_COLLECTIVES, "element_count", 2), ==,
                   19618307);
  assert_kernels (loaded, 1, MSP_KERNEL_COMMUNICATION, (MspTotal){ 10, 379053000 });
  g_assert_true (msp_loaded_says (loaded, "capture.ranks-absent"));
}

static void
test_second_nsight_device (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("nsys-h100-2gpu");

  if (loaded == NULL)
    return;
  assert_kernels (loaded, 1, MSP_KERNEL_COMPUTE, (MspTotal){ 1721, 44829522 - 22385163 });
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_MARKERS)
                       + msp_loaded_rows (loaded, 1, MSP_TABLE_MARKERS),
                   ==, 16782);
  g_assert_cmpint (msp_loaded_host_events (loaded, MSP_HOST_RUNTIME), ==, 5796 / 2);
}

static void
test_mindspore_totals (void)
{
  static const struct {
    const char *set;
    gint64 calls;
    gint64 total_ns;
    gint64 memory_samples;
  } rows[] = {
    { "mindspore-gpu", 330, 58656686, 40 },
    { "mindspore-cpu", 1000, 10587236, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_load_set (rows[i].set);

      if (loaded == NULL)
        return;
      g_assert_cmpint (msp_loaded_total (loaded, 0, MSP_TABLE_OP_TOTALS, "call_count", NULL, 0).sum,
                       ==, rows[i].calls);
      g_assert_cmpint (msp_loaded_total (loaded, 0, MSP_TABLE_OP_TOTALS, "total_ns", NULL, 0).sum,
                       ==, rows[i].total_ns);
      g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_SYSTEM_COUNTERS), ==,
                       rows[i].memory_samples);
    }
}

/* @cells: file, compute kernels, their microseconds, and whether it must warn. */
static void
check_hard_case (const char *folder, char **cells)
{
  g_autofree char *path = g_build_filename (folder, cells[0], NULL);
  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  guint warnings = msp_loaded_damage_count (loaded)
                   + msp_diagnostics_count (loaded->diagnostics, MSP_DIAGNOSTIC_WARNING);

  g_test_message ("%s", cells[0]);
  assert_kernels (loaded, 0, MSP_KERNEL_COMPUTE,
                  (MspTotal){ msp_parse_integer (msp_slice (cells[1])),
                              msp_parse_us_as_ns (msp_slice (cells[2])) });
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_STEPS), ==, 1);
  if (!g_str_equal (cells[3], "either"))
    g_assert_cmpstr (warnings > 0 ? "yes" : "no", ==, cells[3]);
}

static void
test_hard_cases (void)
{
  g_autofree char *folder = msp_test_shared_path ("hard-cases");

  if (folder == NULL)
    return;

  g_autofree char *list = g_build_filename (folder, "cases.tsv", NULL);
  g_autofree char *text = NULL;
  guint count = 0;

  g_assert_true (g_file_get_contents (list, &text, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) cells = g_strsplit (*line, "\t", -1);

      if (g_strv_length (cells) < 4 || strstr (cells[0], ".json") == NULL)
        continue;
      check_hard_case (folder, cells);
      count++;
    }
  g_assert_cmpuint (count, >=, 11);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (known_sets); i++)
    {
      g_autofree char *name = g_strconcat ("/gpu-real/counts/", known_sets[i].set, NULL);

      g_test_add_data_func (name, &known_sets[i], test_known_counts);
    }
  g_test_add_func ("/gpu-real/earlier-launches-are-in-no-step",
                   test_earlier_launches_are_in_no_step);
  g_test_add_func ("/gpu-real/collectives-are-named-by-their-calls",
                   test_collectives_are_named_by_their_calls);
  g_test_add_func ("/gpu-real/second-nsight-device", test_second_nsight_device);
  g_test_add_func ("/gpu-real/mindspore-totals", test_mindspore_totals);
  g_test_add_func ("/gpu-real/hard-cases", test_hard_cases);
  return g_test_run ();
}
