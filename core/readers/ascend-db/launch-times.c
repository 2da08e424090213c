/* Host events are most of a database. A run that does not ask for them still needs each kernel's
 * step, so it reads just the steps and the times at which kernels were issued and launched. */
#include "core/readers/ascend-db/source.h"

static void
add_linked_ops (MspDbSource *self, MspDraft *draft, MspRowMap *wanted)
{
  g_auto (MspScan) links = MSP_SCAN (self->database, "CONNECTION_IDS", "id", "connectionId");
  g_auto (MspScan) calls = MSP_SCAN (self->database, "PYTORCH_API", "connectionId", "startNs");
  g_autoptr (MspRowMap) ops_by_link = msp_row_map_new ();

  while (msp_scan_next (&links))
    {
      gint64 link = msp_scan_integer (&links, 0);
      gint64 connection = msp_scan_integer (&links, 1);

      if (msp_row_map_get (wanted, connection) == MSP_NO_ROW)
        continue;
      if (msp_row_map_get (ops_by_link, link) == MSP_NO_ROW)
        {
          msp_row_map_set (ops_by_link, link, draft->host_events.count);
          msp_draft_add_to_host_events (draft)->kind = MSP_HOST_OP;
        }
      msp_row_map_set (self->ops_by_connection, connection, msp_row_map_get (ops_by_link, link));
    }
  while (msp_scan_next (&calls))
    {
      gint32 op = msp_row_map_get (ops_by_link, msp_scan_integer (&calls, 0));

      if (op != MSP_NO_ROW)
        draft->host_events.rows[op].start_ns = msp_scan_integer (&calls, 1);
    }
}

/* Fills @launches_ns for the kernels that @wanted gives by their connection. */
static void
read_launches (MspDbSource *self, MspRowMap *wanted, gint64 *launches_ns)
{
  gboolean wants_layers = !self->reading->is_skimming;
  g_autoptr (MspNames) api_types = msp_db_read_enum (self, "ENUM_API_TYPE");
  g_auto (MspScan) scan = MSP_SCAN (self->database, "CANN_API", "connectionId", "startNs",
                                    wants_layers ? "type" : NULL);

  while (msp_scan_next (&scan))
    {
      gint32 kernel = msp_row_map_get (wanted, msp_scan_integer (&scan, 0));

      if (kernel != MSP_NO_ROW)
        launches_ns[kernel] = msp_scan_integer (&scan, 1);
      if (wants_layers && !self->has_runtime_layer)
        self->has_runtime_layer =
            msp_slice_is (msp_names_get (api_types, msp_scan_integer (&scan, 2)), "runtime");
    }
}

/* Work that was launched and names no operator is tied to one only through the nesting of events.
 */
static gboolean
is_issue_time_known (const MspDbSource *self, const MspDraft *draft, const MspKernelRow *kernel,
                     gint64 launch_ns)
{
  gint32 op = msp_row_map_get (self->ops_by_connection, kernel->connection_id);

  if (op != MSP_NO_ROW)
    return draft->host_events.rows[op].start_ns != MSP_NULL_I64;
  return launch_ns == MSP_NULL_I64 || kernel->kind == 0 || kernel->kind == MSP_KERNEL_COPY;
}

gboolean
msp_db_read_launch_times (MspDbSource *self, MspDraft *draft)
{
  g_autoptr (MspRowMap) wanted = msp_row_map_new ();
  g_autofree gint64 *launches_ns = g_new (gint64, draft->kernels.count + 1);
  gboolean has_ops =
      !self->reading->is_skimming && msp_database_has_table (self->database, "PYTORCH_API");

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      launches_ns[i] = MSP_NULL_I64;
      msp_row_map_set (wanted, draft->kernels.rows[i].connection_id, i);
    }
  if (has_ops)
    add_linked_ops (self, draft, wanted);
  /* Only what matches operations across ranks looks at the steps of a skimmed profile. */
  if (!self->reading->is_skimming || msp_reading_needs (self->reading, MSP_TABLE_COLLECTIVES))
    read_launches (self, wanted, launches_ns);

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      MspKernelRow *kernel = &draft->kernels.rows[i];
      gint32 sibling = msp_row_map_get (wanted, kernel->connection_id);

      kernel->launch_ns = sibling != MSP_NO_ROW ? launches_ns[sibling] : MSP_NULL_I64;
      if (has_ops && !is_issue_time_known (self, draft, kernel, kernel->launch_ns))
        return FALSE;
    }
  return TRUE;
}
