#include "work.h"

#include "chip.h"
#include "shapes.h"

#include <msprof/lib/emit.h>
#include <msprof/lib/index.h>
#include <msprof/lib/text.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DOMAIN "mfu_flops"

/* How far above a kernel's own operator the one with the shapes is looked for. */
#define OPERATOR_REACH 3

typedef struct {
  const Modules *modules;
  Chip chip;
  MspIndex types;
  MSP_VEC (const char *) type_names;
  Works works;
} Finder;

double
work_tflops (const Work *self)
{
  return self->dur_ns > 0 ? self->count.flops / (double)self->dur_ns / 1e3 : NAN;
}

double
work_mfu (const Work *self)
{
  double mfu = work_tflops (self) / self->peak_tflops;

  return mfu <= 1 ? mfu : NAN;
}

static Finder
new_finder (const Modules *modules)
{
  Finder self = { modules, chip_of (modules->run, modules->profile) };

  self.works.piece_of_kernel = MSP_NEW (modules->run, int32_t, (size_t)modules->kernels.count);
  for (int32_t i = 0; i < modules->kernels.count; i++)
    self.works.piece_of_kernel[i] = MSP_NO_ROW;
  return self;
}

static bool
is_timed_compute (const MspKernelView *kernels, int32_t kernel)
{
  return kernels->kind[kernel] == MSP_KERNEL_COMPUTE && kernels->dur_ns[kernel] > 0;
}

static void
set_type (Finder *self, Work *work, MspTextId types, int position)
{
  MspRun *run = self->modules->run;
  uint32_t key[] = { types, (uint32_t)position };
  size_t number = msp_index_add (run, &self->types, key, sizeof key);

  if (number == self->type_names.count)
    {
      const char *item = list_item (msp_string (self->modules->kernels.strings, types), position);

      MSP_PUSH (run, &self->type_names, msp_format (run, "%.*s", (int)strcspn (item, ";"), item));
    }
  work->data_type = self->type_names.items[number];
  work->peak_tflops = chip_peak_tflops (&self->chip, work->data_type);
}

static int32_t
add_piece (Finder *self, Work work)
{
  MSP_PUSH (self->modules->run, &self->works.pieces, work);
  return (int32_t)self->works.pieces.count - 1;
}

static void
add_kernel (Finder *self, int32_t piece, int32_t kernel)
{
  Work *work = &self->works.pieces.items[piece];

  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the piece was added before. */
  work->dur_ns += self->modules->kernels.dur_ns[kernel];
  work->is_in_step |= self->modules->counts_kernel[kernel];
  self->works.piece_of_kernel[kernel] = piece;
}

typedef struct {
  int64_t time_ns;
  int32_t kernel;
} Issue;

typedef MSP_VEC (Issue) Issues;

static int
by_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const Issue *)a)->time_ns, ((const Issue *)b)->time_ns);
}

/* On Ascend the launch may come from a queue after the range has ended, so the operator counts. */
static Issues
list_issues (const Modules *modules)
{
  const MspKernelView *kernels = &modules->kernels;
  bool is_queued = msp_equals (modules->profile->platform, "ascend");
  Issues issues = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (is_timed_compute (kernels, i))
      MSP_PUSH (modules->run, &issues,
                (Issue){ is_queued && kernels->op[i] != MSP_NO_ROW
                             ? modules->events.start_ns[kernels->op[i]]
                             : kernels->launch_ns[i],
                         i });
  msp_sort (modules->run, issues.items, issues.count, sizeof (Issue), by_time);
  return issues;
}

static bool
parse_range (const char *message, Work *work)
{
  size_t digits = strspn (message, "0123456789");

  if (digits == 0 || message[digits] != '-')
    return false;
  *work = (Work){ .count = { strtod (message, NULL), .family = "range" },
                  .name = message + digits + 1 };
  return work->count.flops > 0 && isfinite (work->count.flops);
}

/* The longest kernel decides the type: the first is often a cast, or works on indices. */
static void
add_range (Finder *self, Work work, const Issue *issues, size_t count)
{
  const MspKernelView *kernels = &self->modules->kernels;
  int32_t longest = issues[0].kernel;

  for (size_t i = 1; i < count; i++)
    if (kernels->dur_ns[issues[i].kernel] > kernels->dur_ns[longest])
      longest = issues[i].kernel;
  set_type (self, &work, kernels->input_types[longest],
            flops_of_kernel (kernels, longest).typed_input);

  int32_t piece = add_piece (self, work);
  for (size_t i = 0; i < count; i++)
    add_kernel (self, piece, issues[i].kernel);
}

Works
works_of_ranges (const Modules *modules)
{
  Finder self = new_finder (modules);
  MspMarkerView markers = msp_view_markers (modules->run, modules->profile);
  Issues issues = list_issues (modules);
  int64_t unused_count = 0;
  const char *example = NULL;
  size_t first = 0;

  for (int32_t i = 0; i < markers.count; i++)
    {
      if (!msp_equals (msp_string (markers.strings, markers.domain[i]), DOMAIN))
        continue;

      const char *message = msp_string (markers.strings, markers.name[i]);
      int64_t start_ns = markers.start_ns[i];
      Work work;

      while (first < issues.count && issues.items[first].time_ns < start_ns)
        first++;

      size_t end = first;
      while (start_ns != MSP_NULL_I64 && end < issues.count
             && issues.items[end].time_ns - start_ns < markers.dur_ns[i])
        end++;

      if (end > first && parse_range (message, &work))
        add_range (&self, work, issues.items + first, end - first);
      else if (unused_count++ == 0)
        example = message;
    }
  if (unused_count > 0)
    msp_add_note (
        modules->run, MSP_NOTE_WARNING, "operator_mfu.unused-ranges",
        MSP_FIELDS ({ "count", msp_int (unused_count) }, { "example", msp_text (example) }));
  return self.works;
}

static void
add_kernel_pieces (Finder *self)
{
  const MspKernelView *kernels = &self->modules->kernels;

  for (int32_t i = 0; i < kernels->count; i++)
    {
      Work work = { flops_of_kernel (kernels, i), msp_string (kernels->strings, kernels->type[i]),
                    msp_string (kernels->strings, kernels->input_shapes[i]) };

      if (work.count.family == NULL || !is_timed_compute (kernels, i))
        continue;
      set_type (self, &work, kernels->input_types[i], work.count.typed_input);
      add_kernel (self, add_piece (self, work), i);
    }
}

static int32_t
new_operator_piece (Finder *self, int32_t op)
{
  const MspHostEventView *events = &self->modules->events;
  Work work = { flops_of_operator (events, op), msp_string (events->strings, events->name[op]),
                msp_string (events->strings, events->input_shapes[op]) };

  if (work.count.family == NULL)
    return MSP_NO_ROW;
  set_type (self, &work, events->input_types[op], work.count.typed_input);
  return add_piece (self, work);
}

static void
add_operator_pieces (Finder *self)
{
  const Modules *modules = self->modules;
  bool *is_seen = MSP_NEW (modules->run, bool, (size_t)modules->events.count);
  int32_t *piece_of_op = MSP_NEW (modules->run, int32_t, (size_t)modules->events.count);

  for (int32_t i = 0; i < modules->kernels.count; i++)
    {
      int32_t op = is_timed_compute (&modules->kernels, i) ? modules->kernels.op[i] : MSP_NO_ROW;
      int32_t piece = MSP_NO_ROW;

      for (int up = 0; up <= OPERATOR_REACH && op != MSP_NO_ROW && piece == MSP_NO_ROW; up++)
        {
          if (!is_seen[op])
            piece_of_op[op] = new_operator_piece (self, op);
          is_seen[op] = true;
          piece = piece_of_op[op];
          op = modules->events.parent[op];
        }
      if (piece != MSP_NO_ROW)
        add_kernel (self, piece, i);
    }
}

Works
works_of_shapes (const Modules *modules)
{
  Finder self = new_finder (modules);

  if (msp_column_has_values (modules->run, modules->kernels.table, "input_shapes"))
    add_kernel_pieces (&self);
  else
    add_operator_pieces (&self);
  return self.works;
}
