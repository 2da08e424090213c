#include "core/host/budget.h"
#include "tests/host/rig.h"

#define NESTED "{\"rules\": {\"a.b\": {\"limit\": 5, \"on\": true}}, \"names\": [\"x\"]}"

static Rig *
rig_with_section (const char *json)
{
  Rig *rig = rig_new ("honest");

  json_object_set_member (rig->config, "echo", json_from_string (json, NULL));
  return rig;
}

static const char *
echoed_config (Rig *rig)
{
  return ((MspFinding *)rig_run (rig, "echo")->findings->pdata[0])->title;
}

static void
test_defaults_apply (void)
{
  g_autoptr (Rig) rig = rig_new ("honest");

  g_assert_cmpstr (echoed_config (rig), ==, "{flag=no top=10 factor=1.5 share=0.03}");
}

static void
test_set_overrides_file_overrides_default (void)
{
  g_autoptr (Rig) rig = rig_with_section ("{\"top\": 3, \"share\": \"5%\", \"factor\": 2}");

  rig_set (rig, "echo.top=-4");
  rig_set (rig, "echo.label=a=b.c");
  rig_set (rig, "echo.flag=true");
  for (const char *const *part =
           (const char *[]){ "top=-4", "share=0.05", "factor=2", "label=a=b.c", "flag=yes", NULL };
       *part != NULL; part++)
    assert_contains (echoed_config (rig), *part);
}

static void
test_paths_reach_into_the_section (void)
{
  g_autoptr (Rig) rig = rig_with_section (NESTED);

  rig_set (rig, "echo.rules.a.b.limit=2.5");
  rig_set (rig, "echo.rules.a.b.on=false");
  rig_set (rig, "echo.names=y,7");
  assert_contains (echoed_config (rig), "{rules={a.b={limit=2.5 on=no}} names=[y 7] ");
  rig_set (rig, "echo.names=[\"a,b\"]");
  assert_contains (echoed_config (rig), "names=[a,b]");
}

static void
test_wrong_settings_are_usage_errors (void)
{
  static const char *const cases[][2] = {
    { "echo.top=1.5", "must be a whole number" },
    { "echo.top=", "must be a whole number" },
    { "echo.factor=nan", "must be a number" },
    { "echo.factor=3%", "must be a number" },
    { "echo.share=-1%", "must be a share" },
    { "echo.flag=maybe", "must be true or false" },
    { "echo.label=\xff", "UTF-8" },
    { "echo.rules.a.b.limit=high", "must be a number" },
    { "echo.names=[1]", "JSON list" },
    { "echo.rules=1", "unknown key" },
    { "echo.tpo=1", "known keys: rules.a.b.limit, rules.a.b.on, names, flag, top, factor" },
    { "totals.top=1", "known keys: (none)" },
    { "ecko.top=1", "known plugins: bulk, caller, census" },
    { "echo=1.5", "expected PLUGIN.KEY=VALUE" },
    { "echo.top", "expected PLUGIN.KEY=VALUE" },
    { "host.limit=1", "analyzers.NAME.time_limit_s" },
    { "host.analyzers.ecko.time_limit_s=1", "unknown plugin 'ecko'" },
    { "host.load_time_s=1", "--config" },
    { "host.time_limit_s=0", "above 0" },
    { "host.memory_limit_mb=lots", "must be a number" },
  };
  g_autoptr (Rig) rig = rig_with_section (NESTED);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (msp_apply_setting (rig->registry, rig->config, cases[i][0], &error));
      g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
      assert_contains (error->message, cases[i][0]);
      assert_contains (error->message, cases[i][1]);
    }
}

static void
test_wrong_value_in_a_file_is_a_usage_error (void)
{
  g_autoptr (Rig) rig = rig_with_section ("{\"top\": 2.5}");
  g_autoptr (GError) error = NULL;

  g_assert_null (
      msp_selection_new (rig->registry, (const char *[]){ "echo", NULL }, rig->config, &error));
  g_assert_error (error, MSP_ERROR, MSP_ERROR_USAGE);
  assert_contains (error->message, "echo.top must be a whole number");
}

static void
test_limits_grow_with_the_data_until_set (void)
{
  const guint64 many_rows = 1000000000;
  g_autoptr (Rig) rig = rig_new ("honest");

  rig_set (rig, "host.automatic.memory_mb=1");

  MspBudget small = msp_budget_for (rig->config, "echo", 1000);
  MspBudget large = msp_budget_for (rig->config, "echo", many_rows);

  g_assert_cmpfloat (large.time_s, >, 100 * small.time_s);
  g_assert_cmpuint (large.memory_bytes, >, 100 * small.memory_bytes);

  rig_set (rig, "host.time_limit_s=5");
  rig_set (rig, "host.analyzers.echo.time_limit_s=7");
  rig_set (rig, "host.analyzers.echo.memory_limit_mb=3");
  g_assert_cmpfloat (msp_budget_for (rig->config, "totals", many_rows).time_s, ==, 5);
  g_assert_cmpfloat (msp_budget_for (rig->config, "echo", many_rows).time_s, ==, 7);
  g_assert_cmpuint (msp_budget_for (rig->config, "echo", many_rows).memory_bytes, ==, 3 << 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/settings/defaults-apply", test_defaults_apply);
  g_test_add_func ("/settings/set-overrides-file-overrides-default",
                   test_set_overrides_file_overrides_default);
  g_test_add_func ("/settings/paths-reach-into-the-section", test_paths_reach_into_the_section);
  g_test_add_func ("/settings/wrong-settings-are-usage-errors",
                   test_wrong_settings_are_usage_errors);
  g_test_add_func ("/settings/wrong-value-in-a-file-is-a-usage-error",
                   test_wrong_value_in_a_file_is_a_usage_error);
  g_test_add_func ("/settings/limits-grow-with-the-data-until-set",
                   test_limits_grow_with_the_data_until_set);
  return g_test_run ();
}
