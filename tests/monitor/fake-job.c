#include "tests/monitor/fake-job.h"

#include <string.h>

#define COMPUTE_SHARE 0.9
#define LAUNCHING_SHARE 0.3
#define DEVICE_LAG_SHARE 0.4

/* Between 1 - jitter and 1 + jitter. GRand and printf () would be slower than the monitor. */
static double
draw (MspFakeJob *self)
{
  self->seed = self->seed * 6364136223846793005u + 1442695040888963407u;
  return 1 + self->jitter * ((double)(self->seed >> 11) / (double)(1ull << 52) - 1);
}

/* Appends @pattern with the next of @numbers for each `#`. */
static void
add_line (MspFakeJob *self, GString *text, const char *pattern, const gint64 *numbers)
{
  char line[512];
  char *at = line;

  for (const char *mark; (mark = strchr (pattern, '#')) != NULL; pattern = mark + 1)
    {
      char digits[24];
      char *first = digits + sizeof digits;
      guint64 number = (guint64)*numbers++;

      do
        *--first = (char)('0' + number % 10);
      while ((number /= 10) > 0);
      at = mempcpy (at, pattern, (gsize)(mark - pattern));
      at = mempcpy (at, first, (gsize)(digits + sizeof digits - first));
    }
  g_string_append_len (text, line, stpcpy (at, pattern) - line);
  self->record_count++;
}

#define ADD_LINE(self, text, pattern, ...)                                                         \
  add_line (self, text, pattern "\n", (const gint64[]){ __VA_ARGS__ })

static gint64
first_id (const MspFakeJob *self)
{
  return 1 + (gint64)self->step * (self->kernel_count + 1);
}

static void
add_launches (MspFakeJob *self, GString *text, guint rank)
{
  gint64 gap_ns = (gint64)((double)self->step_ns * LAUNCHING_SHARE) / (self->kernel_count + 1);

  for (guint i = 0; i <= self->kernel_count; i++)
    {
      gint64 start_ns = MSP_FAKE_EPOCH_NS + self->elapsed_ns + 1 + i * gap_ns;

      ADD_LINE (self, text,
                "{\"correlationId\":#,\"endNs\":#,\"kind\":\"API\",\"name\":\"aclnnOp#\","
                "\"processId\":#,\"startNs\":#,\"threadId\":#}",
                first_id (self) + i, start_ns + gap_ns / 2, i % self->name_count, 100 + rank,
                start_ns, 100 + rank);
    }
}

/* Returns the end of the last. */
static gint64
add_kernels (MspFakeJob *self, GString *text, guint rank, gint64 time_ns, double mean_ns)
{
  for (guint i = 0; i < self->kernel_count; i++)
    {
      gint64 start_ns = time_ns;

      time_ns += (gint64)(mean_ns * draw (self));
      ADD_LINE (self, text,
                "{\"correlationId\":#,\"deviceId\":#,\"endNs\":#,\"kind\":\"Kernel\",\"name\":"
                "\"aclnnOp#_Kernel\",\"startNs\":#,\"streamId\":2,\"type\":\"KERNEL_AICORE\"}",
                first_id (self) + i, rank, time_ns, i % self->name_count, start_ns);
    }
  return time_ns;
}

static void
add_mark (MspFakeJob *self, GString *text, guint rank, gint64 step_ns)
{
  gint64 start_ns = MSP_FAKE_EPOCH_NS + self->elapsed_ns;

  g_string_append_printf (text,
                          "{\"domain\":\"default\",\"endNs\":%" G_GINT64_FORMAT ",\"id\":%u,"
                          "\"kind\":\"Marker\",\"name\":\"%s %u\",\"processId\":%u,\"sourceKind\":"
                          "\"Host\",\"startNs\":%" G_GINT64_FORMAT ",\"threadId\":%u}\n",
                          start_ns + (self->marks_instants ? 0 : step_ns), self->step + 1,
                          self->step_word, self->step, 100 + rank, start_ns, 100 + rank);
  self->record_count++;
}

void
msp_fake_job_step (MspFakeJob *self, GString *const *texts)
{
  gboolean is_slow = self->step >= self->first_slow_step && self->step < self->end_slow_step;
  double mean_ns = (double)self->step_ns * COMPUTE_SHARE * draw (self) / self->kernel_count;
  gint64 start_ns =
      MSP_FAKE_EPOCH_NS + self->elapsed_ns + (gint64)((double)self->step_ns * DEVICE_LAG_SHARE);
  g_autofree gint64 *ready_ns = g_new (gint64, self->rank_count);
  gint64 end_ns = 0;

  for (guint rank = 0; rank < self->rank_count; rank++)
    {
      double factor = is_slow && rank + 1 == self->rank_count ? 1 + self->slow_share : 1;

      add_launches (self, texts[rank], rank);
      ready_ns[rank] = add_kernels (self, texts[rank], rank, start_ns, mean_ns * factor);
      end_ns = MAX (end_ns, ready_ns[rank]);
    }
  end_ns += (gint64)((double)self->step_ns * (1 - COMPUTE_SHARE));
  for (guint rank = 0; rank < self->rank_count; rank++)
    {
      ADD_LINE (self, texts[rank],
                "{\"algType\":\"RING\",\"commName\":\"g0\",\"correlationId\":#,\"count\":1048576,"
                "\"dataType\":\"FP16\",\"deviceId\":#,\"endNs\":#,\"kind\":\"Communication\","
                "\"name\":\"hcom_allReduce__612_#_1\",\"startNs\":#,\"streamId\":5}",
                first_id (self) + self->kernel_count, rank, end_ns, self->step, ready_ns[rank]);
      if (self->step_word != NULL)
        add_mark (self, texts[rank], rank, end_ns - start_ns);
    }
  self->elapsed_ns += end_ns - start_ns;
  self->step++;
}

void
msp_fake_job_add_rank_line (GString *text, guint rank)
{
  g_string_append_printf (text, "{\"device\":[%u],\"kind\":\"rank_device_map\",\"rank\":%u}\n",
                          rank, rank);
}
