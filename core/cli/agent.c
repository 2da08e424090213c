#include "core/cli/agent.h"

#include "core/cli/privacy.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <stdio.h>

static void
add_cell (JsonArray *row, MspCell cell)
{
  if (cell.type == MSP_TYPE_TEXT)
    json_array_add_string_element (row, cell.as.text);
  else if (cell.type == MSP_TYPE_I64 || cell.type == MSP_TYPE_BOOL)
    json_array_add_int_element (row, cell.as.integer);
  else if (cell.type == MSP_TYPE_F64 && isfinite (cell.as.real))
    json_array_add_double_element (row, cell.as.real);
  else
    json_array_add_null_element (row);
}

static void
add_sheet (gpointer item, gpointer message)
{
  const MspResultTable *table = item;
  JsonObject *sheet = json_object_new ();
  JsonArray *headers = json_array_new ();
  JsonArray *rows = json_array_new ();

  for (guint i = 0; i < table->n_columns; i++)
    {
      const MspColumnSpec *column = &table->columns[i];

      json_array_add_string_element (headers,
                                     column->header != NULL ? column->header : column->name);
    }
  for (guint64 i = 0; i < table->n_rows; i++)
    {
      JsonArray *row = json_array_new ();

      for (guint column = 0; column < table->n_columns; column++)
        add_cell (row, msp_result_table_cell (table, i, column));
      json_array_add_array_element (rows, row);
    }
  json_object_set_array_member (sheet, "headers", headers);
  json_object_set_array_member (sheet, "data", rows);
  json_object_set_object_member (message, table->name, sheet);
}

static gboolean
gather_sheets (const MspInvocation *invocation, const MspReport *report,
               G_GNUC_UNUSED MspOutput *output, gconstpointer message, G_GNUC_UNUSED GError **error)
{
  msp_invocation_print_remarks (invocation, report);
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const GPtrArray *files =
          ((const MspReportPlugin *)report->plugins->pdata[i])->outcome->exports;

      for (guint j = 0; j < files->len; j++)
        {
          const MspResultExport *file = files->pdata[j];

          if (file->kind == MSP_EXPORT_XLSX)
            g_ptr_array_foreach (file->tables, add_sheet, (gpointer)message);
        }
    }
  return TRUE;
}

static MspExitStatus
run_and_print (const MspOptions *options, const MspPipelineDefaults *defaults, JsonObject *message,
               GError **error)
{
  MspExitStatus status = msp_pipeline_run (options, defaults, error);
  gboolean has_run = status == MSP_EXIT_OK || status == MSP_EXIT_FAIL_ON;
  g_autoptr (JsonObject) line = json_object_new ();
  g_autoptr (JsonNode) root = json_node_alloc ();

  if (error != NULL && *error != NULL)
    {
      g_autofree char *shown = msp_privacy_text ((*error)->message);
      g_autofree char *valid = g_utf8_make_valid (shown, -1);

      json_object_set_string_member (message, "error", valid);
    }
  json_object_set_string_member (line, "status", has_run ? "success" : "error");
  json_object_set_int_member (line, "code", !has_run);
  json_object_set_object_member (line, "message", json_object_ref (message));
  json_object_set_string_member (line, "suggestion", "");

  g_autofree char *text = json_to_string (json_node_init_object (root, line), FALSE);
  puts (text);
  return status;
}

MspExitStatus
msp_agent_run (const MspOptions *options, MspPipelineDefaults defaults, GError **error)
{
  g_autoptr (JsonObject) message = json_object_new ();

  defaults.is_silent = TRUE;
  return run_and_print (options, &defaults, message, error);
}

MspExitStatus
msp_agent_run_for_sheets (const MspOptions *options, MspPipelineDefaults defaults, GError **error)
{
  g_autoptr (JsonObject) message = json_object_new ();

  defaults.deliver = gather_sheets;
  defaults.deliver_data = message;
  return run_and_print (options, &defaults, message, error);
}
