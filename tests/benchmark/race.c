#include "tests/benchmark/race.h"

#include "tests/benchmark/measure.h"

#include <string.h>

#define UNTIMED_SAMPLE_INTERVAL_US 2000
#define TIMED_SAMPLE_INTERVAL_US 50000
#define BYTES_PER_MB 1e6

static void
rival_free (gpointer data)
{
  MspRival *self = data;

  g_free (self->name);
  g_ptr_array_unref (self->argv);
  g_array_unref (self->wall_s);
  g_array_unref (self->cpu_s);
  g_free (self);
}

MspRace *
msp_race_new (GError **error)
{
  char *scratch_dir = g_dir_make_tmp ("msprof-benchmark-XXXXXX", error);

  if (scratch_dir == NULL)
    return NULL;

  MspRace *self = g_new0 (MspRace, 1);

  self->rivals = g_ptr_array_new_with_free_func (rival_free);
  self->scratch_dir = scratch_dir;
  self->output_dir = g_build_filename (scratch_dir, "output", NULL);
  return self;
}

/* An archive may unpack to read-only folders. */
static gboolean
remove_tree (const char *path, GError **error)
{
  return !g_file_test (path, G_FILE_TEST_EXISTS)
         || (msp_run_unmeasured (MSP_ARGV ("chmod", "-R", "u+rwX", path), error)
             && msp_run_unmeasured (MSP_ARGV ("rm", "-rf", path), error));
}

void
msp_race_free (MspRace *self)
{
  remove_tree (self->scratch_dir, NULL);
  g_ptr_array_unref (self->rivals);
  g_free (self->scratch_dir);
  g_free (self->output_dir);
  g_free (self);
}

MspRival *
msp_race_add (MspRace *self, const char *name, const char *const *argv)
{
  MspRival *rival = g_new0 (MspRival, 1);

  rival->name = g_strdup (name);
  rival->argv = g_ptr_array_new_with_free_func (g_free);
  rival->wall_s = g_array_new (FALSE, FALSE, sizeof (double));
  rival->cpu_s = g_array_new (FALSE, FALSE, sizeof (double));
  g_ptr_array_add (rival->argv, NULL);
  msp_rival_append (rival, argv);
  g_ptr_array_add (self->rivals, rival);
  return rival;
}

void
msp_rival_append (MspRival *self, const char *const *arguments)
{
  for (; *arguments != NULL; arguments++)
    g_ptr_array_insert (self->argv, (int)self->argv->len - 1, g_strdup (*arguments));
}

static gboolean
run_rival (MspRace *self, MspRival *rival, gulong sample_interval_us, GError **error)
{
  MspCost cost;

  if (!remove_tree (self->output_dir, error)
      || !msp_run_unmeasured (MSP_ARGV ("mkdir", self->output_dir), error)
      || !msp_measure ((const char *const *)rival->argv->pdata, sample_interval_us, &cost, error))
    return FALSE;

  rival->peak_bytes = MAX (rival->peak_bytes, cost.peak_bytes);
  if (sample_interval_us != UNTIMED_SAMPLE_INTERVAL_US)
    {
      g_array_append_val (rival->wall_s, cost.wall_s);
      g_array_append_val (rival->cpu_s, cost.cpu_s);
    }
  return TRUE;
}

static gboolean
run_round (MspRace *self, gboolean runs_once, gulong sample_interval_us, GError **error)
{
  for (guint i = 0; i < self->rivals->len; i++)
    {
      MspRival *rival = self->rivals->pdata[i];

      if (rival->runs_once == runs_once && !run_rival (self, rival, sample_interval_us, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_race_run (MspRace *self, guint repeats, GError **error)
{
  if (!run_round (self, FALSE, UNTIMED_SAMPLE_INTERVAL_US, error))
    return FALSE;
  for (guint round = 0; round < repeats; round++)
    if (!run_round (self, FALSE, 0, error))
      return FALSE;
  return run_round (self, TRUE, TIMED_SAMPLE_INTERVAL_US, error);
}

static int
compare_doubles (gconstpointer left, gconstpointer right)
{
  double difference = *(const double *)left - *(const double *)right;

  return (difference > 0) - (difference < 0);
}

/* Leaves @values sorted. */
static double
median (GArray *values)
{
  g_array_sort (values, compare_doubles);
  return (g_array_index (values, double, (values->len - 1) / 2)
          + g_array_index (values, double, values->len / 2))
         / 2;
}

static double
megabytes_per_second (const MspRival *rival)
{
  return (double)rival->input_bytes / BYTES_PER_MB / median (rival->wall_s);
}

static void
print_costs (const MspRival *rival, int name_width)
{
  double wall_s = median (rival->wall_s);

  g_print ("%-*s %5u %9.3f %9.3f %9.3f %9.3f", name_width, rival->name, rival->wall_s->len, wall_s,
           g_array_index (rival->wall_s, double, 0),
           g_array_index (rival->wall_s, double, rival->wall_s->len - 1), median (rival->cpu_s));
  if (rival->peak_bytes > 0)
    g_print (" %9.1f\n", (double)rival->peak_bytes / BYTES_PER_MB);
  else
    g_print (" %9s\n", "-");
}

static void
print_ratios (const MspRival *first, const MspRival *other)
{
  g_print ("%s / %s: time %.3g", first->name, other->name,
           median (first->wall_s) / median (other->wall_s));
  if (first->peak_bytes > 0 && other->peak_bytes > 0)
    g_print (", memory %.3g", (double)first->peak_bytes / (double)other->peak_bytes);
  if (first->input_bytes > 0 && other->input_bytes > 0)
    g_print (", bytes per second %.3g (%.1f against %.1f MB/s)",
             megabytes_per_second (first) / megabytes_per_second (other),
             megabytes_per_second (first), megabytes_per_second (other));
  g_print ("\n");
}

void
msp_race_print (const MspRace *self)
{
  MspRival **rivals = (MspRival **)self->rivals->pdata;
  int name_width = 0;

  for (guint i = 0; i < self->rivals->len; i++)
    name_width = MAX (name_width, (int)strlen (rivals[i]->name));

  g_print ("%-*s %5s %9s %9s %9s %9s %9s\n", name_width, "", "runs", "median s", "least s",
           "most s", "CPU s", "peak MB");
  for (guint i = 0; i < self->rivals->len; i++)
    print_costs (rivals[i], name_width);
  g_print ("\n");
  for (guint i = 1; i < self->rivals->len; i++)
    print_ratios (rivals[0], rivals[i]);
}
