/* Chooses and lays out the files of cluster_analysis_output. */
#include "holdings.h"
#include "step-rows.h"
#include "tables.h"
#include "text-files.h"

#include <string.h>

#define FOLDER "cluster_analysis_output"

typedef struct {
  bool has_times;
  bool has_matrix;
  bool prefers_csv; /* for the communication tables that would go into the database */
} Request;

/* MindStudio Insight looks for a database whenever a rank has one, even beside text files.
 * Traces of other platforms get one too, since only it can leave a figure unknown. */
static bool
input_calls_for_database (const Layout *layout)
{
  for (int32_t i = 0; i < layout->node_count; i++)
    {
      const MspProfile *profile = layout->nodes[i].profile;
      const char *other_formats = msp_metadata (layout->run, profile, "other_formats");

      if (!msp_equals (profile->platform, "ascend") || strstr (profile->format, "-db") != NULL
          || (other_formats != NULL && strstr (other_formats, "-db") != NULL))
        return true;
    }
  return false;
}

static void
export_text_files (const Usage *usage, const Request *request)
{
  TableList steps = { usage->run };

  add_step_table_for_csv (usage, &steps);
  export_tables (&steps, MSP_EXPORT_CSV, FOLDER "/cluster_step_trace_time.csv");
  export_group_json (usage, FOLDER "/communication_group.json");
  /* The matrix needs most memory, so it comes while the host holds no other large file. */
  if (request->has_matrix)
    export_matrix_json (usage, FOLDER "/cluster_communication_matrix.json");
  if (request->has_times)
    export_communication_json (usage, FOLDER "/cluster_communication.json");
}

static void
export_database (const Usage *usage, const Request *request)
{
  TableList database = { usage->run };
  TableList times = { usage->run };
  TableList bandwidths = { usage->run };
  TableList matrix = { usage->run };

  add_step_table_for_database (usage, &database);
  add_group_table (usage, &database);
  add_host_tables (usage, &database);
  add_base_info_table (usage, &database);
  if (request->has_times)
    add_time_and_bandwidth_tables (usage, request->prefers_csv ? &times : &database,
                                   request->prefers_csv ? &bandwidths : &database);
  if (request->has_matrix)
    add_matrix_table (usage, request->prefers_csv ? &matrix : &database);

  export_tables (&database, MSP_EXPORT_SQLITE, FOLDER "/cluster_analysis.db");
  export_tables (&times, MSP_EXPORT_CSV, FOLDER "/" TIME_CSV);
  export_tables (&bandwidths, MSP_EXPORT_CSV, FOLDER "/" BANDWIDTH_CSV);
  export_tables (&matrix, MSP_EXPORT_CSV, FOLDER "/" MATRIX_CSV);
}

static bool
is_one_of (const char *value, const char *first, const char *second, const char *third)
{
  return msp_equals (value, first) || msp_equals (value, second) || msp_equals (value, third);
}

static MspStatus
reduce (MspRun *run)
{
  const char *mode = msp_text_at (msp_settings (run), "mode");
  const char *form = msp_text_at (msp_settings (run), "layout");
  const char *export_type = msp_text_at (msp_settings (run), "export_type");

  if (!is_one_of (mode, "all", "communication_time", "communication_matrix")
      || !is_one_of (form, "auto", "text", "db")
      || !is_one_of (export_type, "db", "text", "notebook"))
    return msp_fail (run, "cluster-files.wrong-option", NULL, 0);

  if (run->host->profile_count (run) < msp_number_at (msp_settings (run), "min_ranks"))
    return MSP_OK;

  Request request = { !msp_equals (mode, "communication_matrix"),
                      !msp_equals (mode, "communication_time"), msp_equals (export_type, "text") };
  Layout layout = layout_read (run);
  Usage usage = gather_usage (&layout);

  if (!check_holdings (&usage, (Holdings){ true, request.has_times, request.has_matrix }))
    return msp_skip (run, "cluster-files.nothing", NULL, 0);

  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_FRESH_FOLDER, FOLDER });
  if (msp_equals (form, "auto") ? input_calls_for_database (&layout) : msp_equals (form, "db"))
    export_database (&usage, &request);
  else
    export_text_files (&usage, &request);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_TEXT, "mode", "all",
                      "all, communication_time or communication_matrix" },
  &(const MspOption){
      sizeof (MspOption), MSP_OPTION_TEXT, "layout", "auto",
      "text for the four text files, db for the database, auto to go by the input" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_TEXT, "export_type", "db",
                      "With text, the database's communication tables become CSV files" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "min_ranks", "1",
                      "Write nothing for an input with fewer ranks" },
  NULL,
};

static const char *const optional_tables[] = {
  "recorded_steps", "collectives", "transfers",     "packets",
  "links",          "comm_groups", "group_members", NULL,
};

const MspAnalyzer cluster_files_analyzer = {
  .struct_size = sizeof cluster_files_analyzer,
  .name = "cluster-files",
  .version = PLUGIN_VERSION,
  .summary = "Writes cluster_analysis_output, which MindStudio Insight reads",
  .options = options,
  .optional_tables = optional_tables,
  .reduce = reduce,
};
