#include "kernel-diff.h"

#include <math.h>
#include <string.h>

enum {
  TABLE_ROWS = 20,
  LONGEST_NAME = 60,
};

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },           { "type", MSP_TYPE_TEXT },
  { "core", MSP_TYPE_TEXT },          { "input_shapes", MSP_TYPE_TEXT },
  { "calls", MSP_TYPE_F64 },          { "others_calls", MSP_TYPE_F64 },
  { "total_us", MSP_TYPE_F64, "us" }, { "extra_us", MSP_TYPE_F64, "us" },
};

static double
extra_ns (const KernelKind *kind)
{
  return kind->total_ns - kind->base_ns;
}

static double
call_ratio (const KernelKind *kind)
{
  return kind->total_ns / kind->calls / (kind->base_ns / kind->base_calls);
}

static int
compare_extras (const void *a, const void *b)
{
  return MSP_COMPARE (extra_ns (b), extra_ns (a));
}

static int
compare_ratios (const void *a, const void *b)
{
  return MSP_COMPARE (call_ratio (a), call_ratio (b));
}

bool
kernel_diff_has_kernels (const Inquiry *inquiry, int32_t node)
{
  return partial_count (inquiry->run, inquiry->layout->nodes[node].profile, PARTIAL_KERNELS) > 0;
}

/* With a @base_share of 0 the node is the one studied, and its kinds are the only ones kept. */
static void
gather (const Inquiry *inquiry, int32_t node, double base_share, MspIndex *index, KernelDiff *diff)
{
  MspRun *run = inquiry->run;
  const MspProfile *profile = inquiry->layout->nodes[node].profile;
  const MspStrings *strings = msp_view_kernels (run, profile).strings;
  double steps = (double)MSP_MAX (inquiry->tracks[node].step_count, 1);
  size_t count = 0;
  KernelRecord *records = partial_read (run, profile, PARTIAL_KERNELS, &count);

  for (size_t i = 0; i < count; i++)
    {
      KernelKind kind = { msp_string (strings, (MspTextId)records[i].type),
                          msp_pooled_text (strings, (MspTextId)records[i].shapes).as.text,
                          msp_pooled_text (strings, (MspTextId)records[i].core).as.text,
                          (double)records[i].calls / steps, (double)records[i].total_ns / steps };
      char *key = msp_format (run, "%s\n%s", kind.type, kind.shapes != NULL ? kind.shapes : "");
      size_t number =
          base_share > 0 ? msp_index_find_text (index, key) : msp_index_add_text (run, index, key);

      msp_free (run, key);
      if (number == diff->kinds.count)
        MSP_PUSH (run, &diff->kinds, kind);
      else if (number < diff->kinds.count)
        {
          diff->kinds.items[number].base_calls += kind.calls * base_share;
          diff->kinds.items[number].base_ns += kind.total_ns * base_share;
        }
    }
  msp_free (run, records);
}

/* The median by time, so that one odd kernel does not make a slow card. */
static void
compare_shared_calls (MspRun *run, KernelDiff *diff)
{
  MSP_VEC (KernelKind) shared = { 0 };
  double shared_ns = 0;
  double passed_ns = 0;

  for (size_t i = 0; i < diff->kinds.count; i++)
    {
      const KernelKind *kind = &diff->kinds.items[i];

      diff->total_ns += kind->total_ns;
      if (!(kind->base_ns > 0 && kind->total_ns > 0))
        continue;
      MSP_PUSH (run, &shared, *kind);
      shared_ns += kind->total_ns;
      diff->slower_ns += kind->total_ns * (1 - 1 / call_ratio (kind));
    }
  msp_sort (run, shared.items, shared.count, sizeof (KernelKind), compare_ratios);
  for (size_t i = 0; i < shared.count && passed_ns < shared_ns / 2; i++)
    {
      passed_ns += shared.items[i].total_ns;
      diff->ratio = call_ratio (&shared.items[i]);
    }
  if (shared_ns < diff->total_ns / 2)
    diff->ratio = NAN;
  msp_free (run, shared.items);
}

KernelDiff
kernel_diff (const Inquiry *inquiry, int32_t node, const int32_t *bases, size_t base_count)
{
  KernelDiff diff = { .ratio = NAN };
  MspIndex index = { 0 };

  if (base_count == 0)
    return diff;
  gather (inquiry, node, 0, &index, &diff);
  for (size_t i = 0; i < base_count; i++)
    gather (inquiry, bases[i], 1 / (double)base_count, &index, &diff);
  msp_index_clear (inquiry->run, &index);
  compare_shared_calls (inquiry->run, &diff);
  msp_sort (inquiry->run, diff.kinds.items, diff.kinds.count, sizeof (KernelKind), compare_extras);
  return diff;
}

/* A GPU kernel's name goes on with its template arguments and parameters. */
static const char *
shorten (MspRun *run, const char *name)
{
  size_t length = strcspn (name, "<");

  if (length > LONGEST_NAME)
    for (length = LONGEST_NAME; length > 0 && (name[length] & 0xc0) == 0x80;)
      length--;
  return name[length] == '\0' ? name : msp_format (run, "%.*s…", (int)length, name);
}

const char *
kernel_diff_describe (const Inquiry *inquiry, const KernelDiff *self)
{
  MspRun *run = inquiry->run;
  MspBuffer list = { 0 };

  for (size_t i = 0; i < self->kinds.count && (double)i < inquiry->settings.named_kernels; i++)
    {
      const KernelKind *kind = &self->kinds.items[i];

      if (extra_ns (kind) > 0)
        msp_append_item (
            run, &list, ", ",
            run->host->text (run,
                             kind->shapes != NULL ? "cluster.kernel-with-shapes" : "cluster.kernel",
                             MSP_FIELDS ({ "type", msp_text (shorten (run, kind->type)) },
                                         { "shapes", msp_text (kind->shapes) },
                                         { "extra_us", msp_real (extra_ns (kind) / 1e3) })));
    }
  return list.text;
}

KernelFamily
kernel_diff_family (const Inquiry *inquiry, const KernelDiff *self)
{
  MspRun *run = inquiry->run;
  KernelFamily *families = MSP_NEW (run, KernelFamily, self->kinds.count);
  KernelFamily best = { 0 };
  MspIndex index = { 0 };
  double own_ns = 0;

  for (size_t i = 0; i < self->kinds.count; i++)
    {
      const KernelKind *kind = &self->kinds.items[i];

      own_ns += kind->base_calls == 0 ? kind->total_ns : 0;
      if (kind->base_calls > 0 || kind->shapes == NULL || strcspn (kind->shapes, ";") == 0)
        continue;

      const char *shape = msp_format (run, "%.*s", (int)strcspn (kind->shapes, ";"), kind->shapes);
      KernelFamily *family = &families[msp_index_add_text (run, &index, shape)];

      *family = (KernelFamily){ 0, shape, family->calls + kind->calls,
                                family->total_ns + kind->total_ns };
      if (family->total_ns > best.total_ns)
        best = *family;
    }
  best.own_ns = own_ns;
  return best;
}

void
kernel_diff_write (const Inquiry *inquiry, const KernelDiff *self, int32_t rank,
                   MspTableWriter **table)
{
  for (size_t i = 0;
       i < self->kinds.count && i < TABLE_ROWS && extra_ns (&self->kinds.items[i]) > 0; i++)
    {
      const KernelKind *kind = &self->kinds.items[i];

      if (*table == NULL)
        *table = MSP_ADD_TABLE (inquiry->run, "extra_kernels", MSP_TABLE_IN_REPORT, columns);
      MSP_ADD_ROW (inquiry->run, *table, msp_int32 (rank), msp_text (kind->type),
                   msp_text (kind->core), msp_text (kind->shapes), msp_real (kind->calls),
                   msp_real (kind->base_calls), msp_real (kind->total_ns / 1e3),
                   msp_real (extra_ns (kind) / 1e3));
    }
}
