/* The ground truth as JSON. */
#include "sdk/sample/private.h"
#include "sdk/sample/write/output.h"
#include "sdk/sample/write/text.h"

static void
put_fault_step (GString *out, const MspSample *sample, int step)
{
  put_comma (out);
  put (out, "\n  {\"step\": %d, \"cost_us\": %t, \"ranks\": [", step,
       msp_sample_fault_cost_ns (sample, step));
  for (int rank = 0; rank < msp_sample_options (sample)->ranks; rank++)
    if (msp_sample_fault_hits (sample, rank, step))
      {
        put_comma (out);
        put (out, "%d", rank);
      }
  put (out, "]}");
}

static void
put_fault (GString *out, const MspSample *sample)
{
  const MspSampleOptions *options = msp_sample_options (sample);

  if (options->fault.name == NULL)
    {
      put (out, "null");
      return;
    }
  put (out, "{\"name\": %j, \"size\": %f, \"mean_cost_us\": %t, \"steps\": [", options->fault.name,
       options->fault.size, msp_sample_mean_fault_cost_ns (sample));
  for (int step = 1; step <= options->steps; step++)
    put_fault_step (out, sample, step);
  put (out, "]}");
}

static void
put_step (GString *out, const MspSampleStep *step, int number)
{
  put_comma (out);
  put (out,
       "\n  {\"step\": %d, \"step_us\": %t, \"preparing_us\": %t, \"computing_us\": %t, "
       "\"communication_us\": %t, \"overlapped_us\": %t, \"free_us\": %t, \"bubble_us\": %t, "
       "\"kernels\": %d, \"communication_ops\": %d, \"waits\": [",
       number, step->step_ns, step->preparing_ns, step->computing_ns, step->communication_ns,
       step->overlapped_ns, step->free_ns, step->bubble_ns, step->kernels, step->communication_ops);
  for (int i = 0; i < step->n_waits; i++)
    {
      put_comma (out);
      put (out, "{\"peer\": %d, \"wait_us\": %t}", step->waits[i].peer, step->waits[i].wait_ns);
    }
  put (out, "]}");
}

gboolean
msp_sample_write_truth (const MspSample *self, const char *path, GError **error)
{
  const MspSampleOptions *options = msp_sample_options (self);
  g_autoptr (GString) out = g_string_new (NULL);

  put (out, "{\"seed\": %u,\n\"fault\": ", options->seed);
  put_fault (out, self);
  put (out, ",\n\"ranks\": [");
  for (int rank = 0; rank < options->ranks; rank++)
    {
      put_comma (out);
      put (out,
           "\n {\"rank\": %d, \"host\": %d, \"stage\": %d, \"withheld\": %s, "
           "\"clock_offset_us\": %t, \"steps\": [",
           rank, rank / options->ranks_per_host, job_stage (self->job, rank),
           sample_withholds (self, rank) ? "true" : "false",
           msp_sample_clock_offset_ns (self, rank));
      for (int step = 1; step <= options->steps; step++)
        put_step (out, msp_sample_step (self, rank, step), step);
      put (out, "]}");
    }
  put (out, "]}\n");
  return output_write_file (path, out, error);
}
