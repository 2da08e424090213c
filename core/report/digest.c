#include "core/report/digest.h"

#define MAX_FINDINGS 5
#define MAX_GRAVE_FINDINGS 9
#define MAX_NOTICES 3

GPtrArray *
msp_digest_findings (const MspReport *report)
{
  GPtrArray *shown = g_ptr_array_new ();

  for (guint i = 0; i < report->findings->len; i++)
    {
      MspReportFinding *finding = report->findings->pdata[i];
      MspSeverity severity = finding->severity;

      /* A grave finding whose time is unknown ranks last, and must still be seen. */
      if (severity > MSP_SEVERITY_INFO
          && shown->len < (severity == MSP_SEVERITY_HIGH ? MAX_GRAVE_FINDINGS : MAX_FINDINGS))
        g_ptr_array_add (shown, finding);
    }
  return shown;
}

GPtrArray *
msp_digest_notices (const MspReport *report)
{
  g_autoptr (GHashTable) first_of_plugin = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) notices = g_ptr_array_new ();
  GPtrArray *shown = g_ptr_array_new ();

  for (guint i = 0; i < report->findings->len; i++)
    {
      MspReportFinding *finding = report->findings->pdata[i];

      if (finding->severity != MSP_SEVERITY_INFO)
        continue;
      g_ptr_array_add (notices, finding);
      if (!g_hash_table_contains (first_of_plugin, finding->plugin))
        g_hash_table_insert (first_of_plugin, (gpointer)finding->plugin, finding);
    }

  int room = MAX_NOTICES - (int)g_hash_table_size (first_of_plugin);

  for (guint i = 0; i < notices->len; i++)
    {
      MspReportFinding *finding = notices->pdata[i];

      if (g_hash_table_lookup (first_of_plugin, finding->plugin) == finding || room-- > 0)
        g_ptr_array_add (shown, finding);
    }
  return shown;
}
