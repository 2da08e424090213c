/* Reading and checking a rule pack. */
#include "core/base/config.h"
#include "core/cli/pack-rule.h"
#include "tests/fuzz/targets.h"

/* LeakSanitizer's, and NULL without it. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __lsan_disable (void) __attribute__ ((weak));
void __lsan_enable (void) __attribute__ ((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

/* json-glib leaks nodes of some texts that it rejects. A rejected pack ends the program. */
static JsonObject *
read_pack (const char *path)
{
  if (__lsan_disable != NULL)
    __lsan_disable ();

  JsonObject *pack = msp_config_read_object (path, NULL);

  if (__lsan_enable != NULL)
    __lsan_enable ();
  return pack;
}

static void
add_rules (JsonArray *rules, const char *path)
{
  static MspSql *sql;
  g_autoptr (JsonObject) section = json_object_new ();
  g_autoptr (JsonObject) built_in = json_object_new ();
  g_autoptr (MspCatalogue) catalogue = msp_catalogue_new ("en");

  if (sql == NULL)
    sql = msp_sql_new (NULL);
  json_object_set_object_member (section, "packs", json_object_new ());
  for (guint i = 0; i < json_array_get_length (rules); i++)
    {
      MspPackTarget target = { sql, section, built_in, catalogue, path };
      g_autoptr (GError) error = NULL;
      gboolean is_added = msp_pack_rule_add (&target, json_array_get_element (rules, i), &error);

      g_assert_true (is_added == (error == NULL));
    }
}

void
fuzz_rule_pack (MspSlice input)
{
  g_autofree char *path = g_build_filename (fuzz_scratch_dir (), "pack.json", NULL);

  g_assert_true (g_file_set_contents_full (path, input.data, (gssize)input.length,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));

  g_autoptr (JsonObject) pack = read_pack (path);
  JsonNode *rules = pack != NULL ? json_object_get_member (pack, "rules") : NULL;

  if (rules != NULL && JSON_NODE_HOLDS_ARRAY (rules))
    add_rules (json_node_get_array (rules), path);
}
