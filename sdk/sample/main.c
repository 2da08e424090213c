/* msprof-sample: the command line of the sample generator. */
#include "sdk/sample/sample.h"

#include <locale.h>
#include <stdio.h>

enum {
  EXIT_CANNOT_WRITE = 1,
  EXIT_USAGE = 2,
  BASELINE_LEAD_S = 3600
};

typedef struct {
  MspSampleOptions options;
  MspSampleFormat format;
  char *format_name;
  char *fault_name;
  char *kernel_type;
  char *withheld_text;
  char *truth_path;
  char **paths;
  GArray *withheld;
  gint64 seed;
  double jitter_percent;
  double clock_offset_ms;
  gboolean no_group_info;
  gboolean mstx;
  gboolean with_baseline;
  gboolean list_faults;
} Request;

static void
request_clear (Request *self)
{
  g_free (self->format_name);
  g_free (self->fault_name);
  g_free (self->kernel_type);
  g_free (self->withheld_text);
  g_free (self->truth_path);
  g_strfreev (self->paths);
  g_array_unref (self->withheld);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

#define OPTION(name, type, field, value, help)                                                     \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_##type, field, help, value                                            \
  }

static gboolean
parse_arguments (Request *self, int argc, char **argv, GError **error)
{
  MspSampleOptions *options = &self->options;
  MspSampleFault *fault = &options->fault;
  const GOptionEntry entries[] = {
    OPTION ("format", STRING, &self->format_name, "NAME", "text (default), db or kineto"),
    OPTION ("truth", FILENAME, &self->truth_path, "FILE", "Write the ground truth as JSON"),
    OPTION ("seed", INT64, &self->seed, "N", "Seed of all jitter (1)"),
    OPTION ("ranks", INT, &options->ranks, "N", "Ranks in all (2)"),
    OPTION ("steps", INT, &options->steps, "N", "Steps, numbered from 1 (3)"),
    OPTION ("tp", INT, &options->tensor_parallel, "N", "Tensor parallel size (1)"),
    OPTION ("pp", INT, &options->pipeline_parallel, "N", "Pipeline stages (1)"),
    OPTION ("microbatches", INT, &options->microbatches, "N", "Microbatches in a step (1)"),
    OPTION ("ranks-per-host", INT, &options->ranks_per_host, "N", "Devices in a host (8)"),
    OPTION ("layers", INT, &options->layers, "N", "Layers in each stage (2)"),
    OPTION ("hidden-size", INT, &options->hidden_size, "N", "Width of the model (2048)"),
    OPTION ("sequence-length", INT, &options->sequence_length, "N", "Tokens in a sequence (4096)"),
    OPTION ("vocabulary", INT, &options->vocabulary, "N", "Width of the output layer (1024)"),
    OPTION ("variants", INT, &options->variants, "N", "Names for each operator and kernel (1)"),
    OPTION ("jitter", DOUBLE, &self->jitter_percent, "PERCENT", "Spread of durations (1)"),
    OPTION ("clock-offset", DOUBLE, &self->clock_offset_ms, "MS", "Largest error of a clock (0)"),
    OPTION ("start-time", INT64, &options->start_time_s, "SECONDS", "Since 1970 (1767225600)"),
    OPTION ("level", INT, &options->level, "N", "Profiler level, 0 to 2 (1)"),
    OPTION ("withhold", STRING, &self->withheld_text, "RANKS", "Leave out ranks, such as 1,4-7"),
    OPTION ("no-group-info", NONE, &self->no_group_info, NULL, "Do not list the groups' ranks"),
    OPTION ("mstx", NONE, &self->mstx, NULL, "Mark passes and communication with ranges"),
    OPTION ("with-baseline", NONE, &self->with_baseline, NULL, "Add an earlier, healthy capture"),
    OPTION ("fault", STRING, &self->fault_name, "NAME", "Plant a fault"),
    OPTION ("fault-size", DOUBLE, &fault->size, "SIZE", "Its size, in its own unit"),
    OPTION ("fault-rank", INT, &fault->rank, "RANK", "The rank it hits"),
    OPTION ("fault-peer", INT, &fault->peer, "RANK", "The other end of the link it hits"),
    OPTION ("fault-stage", INT, &fault->stage, "STAGE", "The pipeline stage it hits"),
    OPTION ("fault-kernel", STRING, &self->kernel_type, "TYPE", "The kernel type it hits"),
    OPTION ("fault-first-step", INT, &fault->first_step, "STEP", "The first step it hits"),
    OPTION ("fault-last-step", INT, &fault->last_step, "STEP", "The last step it hits"),
    OPTION ("list-faults", NONE, &self->list_faults, NULL, "List the faults and exit"),
    OPTION (G_OPTION_REMAINING, FILENAME_ARRAY, &self->paths, "FOLDER|FILE.zip", NULL),
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (context, "Simulates a training job and writes its profiles.");
  g_option_context_add_main_entries (context, entries, NULL);
  return g_option_context_parse (context, &argc, &argv, error);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS, message);
  return FALSE;
}

static gboolean
parse_format (Request *self, GError **error)
{
  static const char *const names[] = { "text", "db", "kineto" };

  for (self->format = 0; self->format < G_N_ELEMENTS (names); self->format++)
    if (self->format_name == NULL || g_str_equal (self->format_name, names[self->format]))
      return TRUE;
  return refuse (error, "--format must be text, db or kineto");
}

static gboolean
parse_withheld (Request *self, GError **error)
{
  g_auto (GStrv) ranges = g_strsplit (self->withheld_text ? self->withheld_text : "", ",", -1);
  gint64 last_rank = CLAMP (self->options.ranks - 1, 0, G_MAXUINT16);

  for (char **range = ranges; *range != NULL; range++)
    {
      g_auto (GStrv) ends = g_strsplit (*range, "-", 2);
      gint64 first;
      gint64 last;

      if (ends[0] == NULL || !g_ascii_string_to_signed (ends[0], 10, 0, last_rank, &first, NULL)
          || !g_ascii_string_to_signed (ends[ends[1] != NULL], 10, first, last_rank, &last, NULL))
        return refuse (error, "--withhold takes ranks of the job, such as 1,4-7");
      for (int rank = (int)first; rank <= last; rank++)
        g_array_append_val (self->withheld, rank);
    }
  self->options.withheld = (const int *)(void *)self->withheld->data;
  self->options.n_withheld = (int)self->withheld->len;
  return TRUE;
}

static bool
describes_a_fault (const Request *self)
{
  const MspSampleFault *fault = &self->options.fault;

  return fault->size != 0 || fault->rank != MSP_SAMPLE_UNSET || fault->peer != MSP_SAMPLE_UNSET
         || fault->stage != MSP_SAMPLE_UNSET || self->kernel_type != NULL || fault->first_step != 0
         || fault->last_step != 0;
}

static gboolean
complete_options (Request *self, GError **error)
{
  MspSampleOptions *options = &self->options;

  if (self->paths == NULL ? self->truth_path == NULL : self->paths[1] != NULL)
    return refuse (error, "name one folder or .zip to write; see --help");
  if (!(self->clock_offset_ms >= 0 && self->clock_offset_ms < 1e12))
    return refuse (error, "--clock-offset is out of range");
  if (self->fault_name == NULL && describes_a_fault (self))
    return refuse (error, "there is no fault to describe; name one with --fault");
  options->seed = self->seed;
  options->jitter = self->jitter_percent / 100;
  options->clock_offset_ns = (int64_t)(self->clock_offset_ms * 1e6);
  options->mstx = self->mstx;
  options->describe_groups = !self->no_group_info;
  options->fault.name = self->fault_name;
  options->fault.kernel_type = self->kernel_type;
  return parse_format (self, error) && parse_withheld (self, error);
}

static void
list_faults (void)
{
  const MspSampleFaultKind *kind;

  for (size_t i = 0; (kind = msp_sample_fault_kind (i)) != NULL; i++)
    if (kind->default_size > 0)
      printf ("%-19s %s (%g %s)\n", kind->name, kind->summary, kind->default_size, kind->unit);
    else
      printf ("%-19s %s\n", kind->name, kind->summary);
}

/* Another run of the same job: it draws its own jitter. */
static MspSample *
simulate_baseline (MspSampleOptions options, GError **error)
{
  options.fault.name = NULL;
  options.seed++;
  options.start_time_s -= BASELINE_LEAD_S;
  return msp_sample_new (&options, error);
}

static gboolean
generate (const Request *self, GError **error)
{
  g_autoptr (MspSample) sample = msp_sample_new (&self->options, error);
  g_autoptr (MspSample) baseline = NULL;

  if (sample == NULL)
    return FALSE;
  if (self->with_baseline && (baseline = simulate_baseline (self->options, error)) == NULL)
    return FALSE;
  if (self->paths != NULL
      && !msp_sample_write_captures ((const MspSample *[]){ sample, baseline },
                                     baseline != NULL ? 2 : 1, self->format, self->paths[0], error))
    return FALSE;
  if (self->truth_path != NULL && !msp_sample_write_truth (sample, self->truth_path, error))
    return FALSE;
  if (self->fault_name != NULL)
    printf ("Planted %s; it costs %.3f ms a step.\n", self->fault_name,
            (double)msp_sample_mean_fault_cost_ns (sample) / 1e6);
  return TRUE;
}

static gboolean
run (Request *self, int argc, char **argv, GError **error)
{
  if (!parse_arguments (self, argc, argv, error))
    return FALSE;
  if (!self->list_faults)
    return complete_options (self, error) && generate (self, error);
  list_faults ();
  return TRUE;
}

int
main (int argc, char **argv)
{
  MspSampleOptions defaults = msp_sample_defaults ();
  g_autoptr (GError) error = NULL;
  g_auto (Request) request = {
    .options = defaults,
    .withheld = g_array_new (FALSE, FALSE, sizeof (int)),
    .seed = (gint64)defaults.seed,
    .jitter_percent = defaults.jitter * 100,
  };

  setlocale (LC_CTYPE, "");
  if (run (&request, argc, argv, &error))
    return 0;
  g_printerr ("msprof-sample: %s\n", error->message);
  return error->domain == G_OPTION_ERROR
                 || g_error_matches (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS)
             ? EXIT_USAGE
             : EXIT_CANNOT_WRITE;
}
