/* Lays the files of each rank out as the profilers do. */
#include "sdk/sample/simulate/rank.h"
#include "sdk/sample/write/files.h"
#include "sdk/sample/write/output.h"

enum {
  IN_TEXT = 1 << MSP_SAMPLE_TEXT,
  IN_DB = 1 << MSP_SAMPLE_DB,
  IN_KINETO = 1 << MSP_SAMPLE_KINETO,
};

typedef struct {
  const char *name; /* {worker}, {rank}, {device} and {time} are filled in */
  void (*write) (const Profile *profile, GString *out);
  int formats;
  bool needs_communication; /* and with it level 1 */
} FileKind;

#define RANK_DIR "{worker}_{time}_ascend_pt/"
#define TABLE_DIR RANK_DIR "ASCEND_PROFILER_OUTPUT/"

static const FileKind files[] = {
  { RANK_DIR "profiler_info_{rank}.json", write_profiler_info, IN_TEXT | IN_DB },
  { RANK_DIR "profiler_metadata.json", write_profiler_metadata, IN_TEXT },
  { RANK_DIR "PROF_000001_{time}_SAMPLE/device_{device}/info.json.{device}", write_device_info,
    IN_TEXT | IN_DB },
  { TABLE_DIR "trace_view.json", write_trace_view, IN_TEXT },
  { TABLE_DIR "kernel_details.csv", write_kernel_details, IN_TEXT },
  { TABLE_DIR "op_statistic.csv", write_op_statistic, IN_TEXT },
  { TABLE_DIR "step_trace_time.csv", write_step_trace_time, IN_TEXT },
  { TABLE_DIR "memory_record.csv", write_memory_record, IN_TEXT },
  { TABLE_DIR "operator_memory.csv", write_operator_memory, IN_TEXT },
  { TABLE_DIR "communication.json", write_communication, IN_TEXT, true },
  { TABLE_DIR "communication_matrix.json", write_communication_matrix, IN_TEXT, true },
  { TABLE_DIR "ascend_pytorch_profiler_{rank}.db", write_profiler_db, IN_DB },
  { TABLE_DIR "analysis.db", write_analysis_db, IN_DB },
  { "kineto_{time}/{worker}.{time}.pt.trace.json", write_kineto, IN_KINETO },
};

static char *
file_name (const Profile *profile, const char *pattern)
{
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_utc (profile->options->start_time_s);
  g_autofree char *time = g_date_time_format (start, "%Y%m%d%H%M%S000");
  g_autofree char *worker = g_strdup_printf ("node%d_%d", profile->host, profile->pid);
  g_autofree char *rank = g_strdup_printf ("%d", profile->rank);
  g_autofree char *device = g_strdup_printf ("%d", profile->device);
  GString *name = g_string_new (pattern);

  g_string_replace (name, "{time}", time, 0);
  g_string_replace (name, "{worker}", worker, 0);
  g_string_replace (name, "{rank}", rank, 0);
  g_string_replace (name, "{device}", device, 0);
  return g_string_free (name, FALSE);
}

static gboolean
write_rank (const MspSample *sample, MspSampleFormat format, int rank, Output *output,
            GError **error)
{
  const MspSampleOptions *options = msp_sample_options (sample);
  g_autoptr (Recording) recording = rank_replay (sample->job, rank);
  g_autoptr (GString) contents = g_string_new (NULL);

  Profile profile = {
    .sample = sample,
    .options = options,
    .recording = recording,
    .format = format,
    .rank = rank,
    .host = rank / options->ranks_per_host,
    .device = rank % options->ranks_per_host,
    .pid = 40000 + 100 * (rank % options->ranks_per_host),
  };

  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *name = NULL;

      if (!(files[i].formats & 1 << format)
          || (files[i].needs_communication && !profile_analyses_communication (&profile)))
        continue;
      name = file_name (&profile, files[i].name);
      files[i].write (&profile, g_string_truncate (contents, 0));
      if (!output_add (output, name, contents, error))
        return FALSE;
    }
  return TRUE;
}

static bool
has_rank_to_write (const MspSample *const *captures, size_t n_captures)
{
  for (size_t i = 0; i < n_captures; i++)
    for (int rank = 0; rank < msp_sample_options (captures[i])->ranks; rank++)
      if (!sample_withholds (captures[i], rank))
        return true;
  return false;
}

gboolean
msp_sample_write_captures (const MspSample *const *captures, size_t n_captures,
                           MspSampleFormat format, const char *path, GError **error)
{
  g_autoptr (Output) output = NULL;

  if (!has_rank_to_write (captures, n_captures))
    {
      g_set_error (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS, "%s: every rank is withheld",
                   path);
      return FALSE;
    }
  output = output_open (path, error);
  if (output == NULL)
    return FALSE;
  for (size_t i = 0; i < n_captures; i++)
    for (int rank = 0; rank < msp_sample_options (captures[i])->ranks; rank++)
      if (!sample_withholds (captures[i], rank)
          && !write_rank (captures[i], format, rank, output, error))
        return FALSE;
  return output_finish (output, error);
}

gboolean
msp_sample_write (const MspSample *self, MspSampleFormat format, const char *path, GError **error)
{
  return msp_sample_write_captures (&self, 1, format, path, error);
}
