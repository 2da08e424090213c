/* The checks that run nothing: a file's symbols, and an analyzer's descriptor. */
#include "core/cli/plugin/subject.h"
#include "core/cli/plugin/symbols.h"

#include <string.h>

#define MAX_NAMES_SHOWN 5

/* Libraries that a worker happens to have loaded, so that a plugin may use them without linking. */
static const struct {
  const char *symbol_prefix;
  const char *library_prefix;
  const char *package;
} borrowed_libraries[] = {
  { "g_", "libg", "glib-2.0" },
  { "sqlite3_", "libsqlite3", "sqlite3" },
};

static const char *
find_prefixed (const GPtrArray *names, const char *prefix)
{
  for (guint i = 0; i < names->len; i++)
    if (g_str_has_prefix (names->pdata[i], prefix))
      return names->pdata[i];
  return NULL;
}

static void
check_exports (MspVerdicts *verdicts, const GPtrArray *exported)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < exported->len; i++)
    if (!g_str_equal (exported->pdata[i], MSP_PLUGIN_SYMBOL) && count++ < MAX_NAMES_SHOWN)
      g_string_append_printf (names, "%s%s", count > 1 ? ", " : "", (char *)exported->pdata[i]);
  if (count > MAX_NAMES_SHOWN)
    g_string_append (names, ", ...");
  if (count > 0)
    msp_verdicts_fail (verdicts, "exports", MSP_FIELDS ({ "names", msp_text (names->str) }));
}

void
msp_check_symbols (MspVerdicts *verdicts, const char *path)
{
  g_auto (MspSymbols) symbols = { 0 };

  msp_verdicts_begin (verdicts, "symbols");
  if (!msp_symbols_read (&symbols, path))
    msp_verdicts_leave_untried (verdicts, "no-symbols", NULL, 0);
  check_exports (verdicts, symbols.exported);
  for (gsize i = 0; i < G_N_ELEMENTS (borrowed_libraries); i++)
    {
      const char *name = find_prefixed (symbols.imported, borrowed_libraries[i].symbol_prefix);

      if (name != NULL
          && find_prefixed (symbols.libraries, borrowed_libraries[i].library_prefix) == NULL)
        msp_verdicts_fail (verdicts, "unlinked",
                           MSP_FIELDS ({ "name", msp_text (name) },
                                       { "package", msp_text (borrowed_libraries[i].package) }));
    }
  msp_verdicts_end (verdicts);
}

static void
check_options (MspVerdicts *verdicts, const MspAnalyzerInfo *analyzer)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < analyzer->n_options; i++)
    {
      const MspOption *option = &analyzer->options[i];

      if (!g_hash_table_add (names, (gpointer)option->name))
        msp_verdicts_fail (verdicts, "option-twice",
                           MSP_FIELDS ({ "name", msp_text (option->name) }));
      else if (*option->help == '\0')
        msp_verdicts_fail (verdicts, "no-help", MSP_FIELDS ({ "name", msp_text (option->name) }));
    }
}

static void
check_dependencies (MspVerdicts *verdicts, const MspAnalyzerInfo *analyzer,
                    const MspRegistry *registry)
{
  const GPtrArray *replaced = msp_registry_replaced (registry);

  for (char **name = analyzer->needed_analyzers; *name != NULL; name++)
    if (msp_registry_lookup (registry, *name) == NULL)
      msp_verdicts_fail (verdicts, "no-dependency", MSP_FIELDS ({ "name", msp_text (*name) }));
  for (guint i = 0; i < replaced->len; i++)
    {
      const MspAnalyzerInfo *other = replaced->pdata[i];
      g_autofree char *other_name = g_path_get_basename (other->path);
      g_autofree char *own_name = g_path_get_basename (analyzer->path);

      /* One with the same file name is an earlier build, which this one is meant to replace. */
      if (g_str_equal (other->name, analyzer->name) && !g_str_equal (other_name, own_name))
        msp_verdicts_fail (verdicts, "name-taken", MSP_FIELDS ({ "path", msp_text (other->path) }));
    }
}

void
msp_check_descriptor (MspVerdicts *verdicts, const MspAnalyzerInfo *analyzer,
                      const MspRegistry *registry)
{
  msp_verdicts_begin (verdicts, "descriptor");
  if (*analyzer->version == '\0')
    msp_verdicts_fail (verdicts, "no-version", NULL, 0);
  if (*analyzer->summary == '\0')
    msp_verdicts_fail (verdicts, "no-summary", NULL, 0);
  if (!analyzer->has_map && !analyzer->has_reduce)
    msp_verdicts_fail (verdicts, "no-function", NULL, 0);
  check_options (verdicts, analyzer);
  check_dependencies (verdicts, analyzer, registry);
  msp_verdicts_end (verdicts);
}
