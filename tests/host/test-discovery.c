#include "core/base/locations.h"
#include "tests/host/rig.h"

#include <unistd.h>

static void
test_descriptors_are_read_outside_this_process (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");
  const MspAnalyzerInfo *totals = msp_registry_find (rig->registry, "totals", NULL);
  const MspAnalyzerInfo *echo = msp_registry_find (rig->registry, "echo", NULL);
  g_autofree char *mappings = NULL;

  g_assert_cmpstr (totals->summary, ==, "Sums kernels");
  g_assert_cmphex (totals->needed_tables, ==, MSP_TABLE_BIT (MSP_TABLE_KERNELS));
  g_assert_true (g_str_has_suffix (totals->path, "/honest.so"));
  g_assert_cmpuint (echo->n_options, ==, 5);
  g_assert_cmpstr (echo->options[3].default_value, ==, "3%");
  g_assert_cmpstr (echo->options[3].help, ==, "Help");

  rig_run (rig, "totals");
  g_assert_true (g_file_get_contents ("/proc/self/maps", &mappings, NULL, NULL));
  g_assert_null (strstr (mappings, "honest.so"));
}

/* Each further library is loaded anew for every worker, which on a small profile is most of a run.
 */
static void
test_worker_loads_few_libraries (void)
{
  char *command[] = { (char *)msp_locations_worker (), NULL };
  g_auto (GStrv) environment =
      g_environ_setenv (g_get_environ (), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  g_autofree char *libraries = NULL;

  g_assert_true (g_spawn_sync (NULL, command, environment, G_SPAWN_DEFAULT, NULL, NULL, &libraries,
                               NULL, NULL, NULL));
  assert_contains (libraries, "libglib-2.0");
  g_assert_null (strstr (libraries, "libgio"));
  g_assert_null (strstr (libraries, "libarchive"));
}

static void
test_unknown_name_lists_the_known (void)
{
  g_autoptr (Rig) rig = rig_new ("graph,no-symbol");
  g_autoptr (GError) error = NULL;

  g_assert_null (msp_selection_new (rig->registry, (const char *[]){ "root", "rot", NULL },
                                    rig->config, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  assert_contains (error->message,
                   "'rot'; known plugins: broken, egg, hen, leaf, middle, omelette");
}

static void
test_name_registered_twice_names_both_files (void)
{
  g_autoptr (Rig) rig = rig_new (NULL);
  const char *folders[] = { rig_plugin_folder ("graph"), rig_plugin_folder ("graph"), NULL };
  g_autoptr (GError) error = NULL;

  g_assert_null (msp_registry_discover (folders, rig->config, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  assert_contains (error->message, folders[0]);
  assert_contains (error->message, folders[1]);
}

static void
test_file_reached_twice_counts_once (void)
{
  g_autoptr (Rig) rig = rig_new (NULL);
  const char *folder = rig_plugin_folder ("graph");
  g_autofree char *link = g_build_filename (folder, "link.so", NULL);

  g_assert_no_errno (symlink ("graph.so", link));
  rig->registry =
      msp_registry_discover ((const char *[]){ folder, folder, NULL }, rig->config, NULL);
  g_assert_cmpuint (msp_registry_analyzers (rig->registry)->len, ==, 12);
}

static void
test_unusable_files_are_declined (void)
{
  static const char *const cases[][2] = {
    { "newer-level", "needs API level 99" },
    { "no-symbol", "does not export msp_plugin" },
    { "missing-function", "from_a_missing_library" },
    { "bad-default", "option 'top': its default is not of its type" },
    { "bad-name", "analyzer 'a,b': a name holds only" },
    { "bad-flags", "its flags 0x100000 are unknown" },
    { "bad-pattern", "file pattern '../*.log': it must be a relative path" },
    { "unknown-table", "'from_the_future', which this host does not have" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *fixtures = g_strconcat (cases[i][0], ",honest", NULL);
      g_autofree char *file_name = g_strconcat (cases[i][0], ".so", NULL);
      g_autoptr (Rig) rig = rig_new (fixtures);
      const MspOutcome *outcome = rig_run (rig, cases[i][0]);

      g_assert_cmpint (outcome->status, ==, MSP_OUTCOME_FAILED);
      assert_contains (rig_reason (rig, &outcome->reason), file_name);
      assert_contains (rig_reason (rig, &outcome->reason), cases[i][1]);
      rig_run (rig, NULL);
      g_assert_cmpuint (rig->outcomes->len, ==, 1);
    }
}

static void
test_crashing_constructor_fails_alone (void)
{
  g_autoptr (Rig) rig = rig_new ("crashing-constructor,honest");

  g_assert_cmpint (rig_run (rig, NULL)->status, ==, MSP_OUTCOME_OK);
  assert_contains (rig_reason (rig, &rig_outcome (rig, "crashing-constructor")->reason),
                   "SIGSEGV (Segmentation fault) in dlopen (");
}

static void
test_hanging_constructor_is_ended (void)
{
  g_autoptr (Rig) rig = rig_new (NULL);
  const char *folders[] = { rig_plugin_folder ("hanging-constructor"), NULL };

  json_object_set_double_member (msp_config_section (rig->files, "host"), "load_time_s", 0.1);
  rig->registry = msp_registry_discover (folders, rig->config, NULL);
  assert_contains (rig_reason (rig, &rig_run (rig, NULL)->reason), "time limit of 0.1 s in dlopen");
}

static void
test_search_order (void)
{
  const char *given = msp_test_scratch_dir ();

  g_setenv ("MSPROF_PLUGIN_PATH", ":/first::/second:", TRUE);

  g_auto (GStrv) folders = msp_plugin_search_path ((const char *[]){ given, NULL }, NULL);
  g_autofree char *users = g_build_filename (g_get_user_data_dir (), "msprof-host/plugins", NULL);

  g_unsetenv ("MSPROF_PLUGIN_PATH");
  g_assert_cmpstr (folders[0], ==, given);
  g_assert_cmpstr (folders[1], ==, "/first");
  g_assert_cmpstr (folders[2], ==, "/second");
  g_assert_cmpstr (folders[3], ==, users);
  g_assert_true (g_strv_equal ((const char *const *)folders + 4, msp_locations_plugin_dirs ()));
}

static void
test_missing_plugin_path_is_a_usage_error (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (msp_plugin_search_path ((const char *[]){ "/no/such/folder", NULL }, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  assert_contains (error->message, "/no/such/folder");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/discovery/descriptors-are-read-outside-this-process",
                   test_descriptors_are_read_outside_this_process);
  g_test_add_func ("/discovery/unknown-name-lists-the-known", test_unknown_name_lists_the_known);
  g_test_add_func ("/discovery/name-registered-twice-names-both-files",
                   test_name_registered_twice_names_both_files);
  g_test_add_func ("/discovery/file-reached-twice-counts-once",
                   test_file_reached_twice_counts_once);
  g_test_add_func ("/discovery/unusable-files-are-declined", test_unusable_files_are_declined);
  g_test_add_func ("/discovery/crashing-constructor-fails-alone",
                   test_crashing_constructor_fails_alone);
  g_test_add_func ("/discovery/hanging-constructor-is-ended", test_hanging_constructor_is_ended);
  g_test_add_func ("/discovery/search-order", test_search_order);
  g_test_add_func ("/discovery/missing-plugin-path-is-a-usage-error",
                   test_missing_plugin_path_is_a_usage_error);
  g_test_add_func ("/discovery/worker-loads-few-libraries", test_worker_loads_few_libraries);
  return g_test_run ();
}
