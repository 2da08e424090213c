#include "core/host/worker/plugin-file.h"

#include "core/host/worker/sized.h"

#include <gmodule.h>

G_STATIC_ASSERT (MSP_API_LEVEL == MSP_NEWEST_API_LEVEL);

#define decline(...) msp_link_quit (MSP_MESSAGE_DECLINED, __VA_ARGS__)

GArray *
msp_plugin_file_open (const char *path)
{
  /* Not lazily, so that a missing symbol shows now and not in the middle of a call. */
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  gpointer symbol = NULL;
  MspPlugin plugin;

  if (module == NULL)
    decline ("%s", g_module_error ());
  if (!g_module_symbol (module, MSP_PLUGIN_SYMBOL, &symbol) || symbol == NULL)
    decline ("it does not export " MSP_PLUGIN_SYMBOL);
  msp_copy_sized (&plugin, sizeof plugin, symbol, "MspPlugin", MSP_MESSAGE_DECLINED);
  if (plugin.min_api_level > MSP_API_LEVEL)
    decline ("it needs API level %u, and this host has level %d", plugin.min_api_level,
             MSP_API_LEVEL);
  if (plugin.analyzers == NULL || plugin.analyzers[0] == NULL)
    decline ("it has no analyzers");

  GArray *analyzers = g_array_new (FALSE, FALSE, sizeof (MspAnalyzer));

  for (const MspAnalyzer *const *given = plugin.analyzers; *given != NULL; given++)
    {
      MspAnalyzer analyzer;

      msp_copy_sized (&analyzer, sizeof analyzer, *given, "MspAnalyzer", MSP_MESSAGE_DECLINED);
      g_array_append_val (analyzers, analyzer);
    }
  return analyzers;
}

static GVariant *
describe_options (const MspOption *const *options)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a" MSP_WIRE_OPTION));
  for (; options != NULL && *options != NULL; options++)
    {
      MspOption option;

      msp_copy_sized (&option, sizeof option, *options, "MspOption", MSP_MESSAGE_DECLINED);
      g_variant_builder_add (&list, "(u@*@*@*)", option.type, msp_wire_text (option.name),
                             msp_wire_optional_text (option.default_value),
                             msp_wire_text (option.help));
    }
  return g_variant_builder_end (&list);
}

GVariant *
msp_plugin_file_describe (const GArray *analyzers)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a" MSP_WIRE_ANALYZER));
  for (guint i = 0; i < analyzers->len; i++)
    {
      const MspAnalyzer *analyzer = &g_array_index (analyzers, MspAnalyzer, i);

      g_variant_builder_add (
          &list, "(@*@*@*ubb@*@*@*@*@*@*)", msp_wire_text (analyzer->name),
          msp_wire_text (analyzer->version), msp_wire_text (analyzer->summary), analyzer->flags,
          analyzer->map != NULL, analyzer->reduce != NULL, describe_options (analyzer->options),
          msp_wire_texts (analyzer->needed_tables), msp_wire_texts (analyzer->optional_tables),
          msp_wire_texts (analyzer->needed_analyzers),
          msp_wire_texts (analyzer->optional_analyzers), msp_wire_texts (analyzer->file_patterns));
    }
  return g_variant_builder_end (&list);
}
