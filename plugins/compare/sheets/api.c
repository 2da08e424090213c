/* ApiCompare: the host's time in each operator, at any depth. */
#include "sheets.h"

static const SheetLayout layout = {
  .name = "ApiCompare",
  .counter = "Order Id",
  .leading = SHEET_COLUMNS ({ "api name", MSP_TYPE_TEXT }),
  .of_each_side =
      SHEET_COLUMNS ({ "Total Duration(ms)", MSP_TYPE_F64 }, { "Self Time(ms)", MSP_TYPE_F64 },
                     { "Avg Duration(ms)", MSP_TYPE_F64 }, { "Calls", MSP_TYPE_F64 }),
  .trailing = SHEET_COLUMNS ({ "Diff Total Ratio", RATIO }, { "Diff Self Ratio", RATIO },
                             { "Diff Avg Ratio", RATIO }, { "Diff Calls Ratio", RATIO }),
};

enum {
  TOTAL_MS,
  SELF_MS,
  AVERAGE_MS,
  CALLS,
  MEASURE_COUNT
};

typedef struct {
  uint32_t name;
  int64_t calls[SIDE_COUNT];
  int64_t total_ns[SIDE_COUNT];
  int64_t self_ns[SIDE_COUNT];
} Api;

typedef struct {
  Traces *traces;
  MspIndex index;
  MSP_VEC (Api) items;
} Apis;

/* The sheet lists the CUDA runtime, such as `cudaMalloc`, and not its driver's `cuMemAlloc`. */
static bool
is_listed (const Trace *trace, int32_t node)
{
  const char *name = msp_string (trace->events.strings, trace->events.name[node]);

  return trace->tree.parent[node] != MSP_NOT_LISTED
         && !(trace->events.kind[node] == MSP_HOST_RUNTIME && msp_starts_with (name, "cu")
              && name[2] >= 'A' && name[2] <= 'Z');
}

/* Children on other threads may overlap, so each instant is taken off only once. */
static int64_t
self_time_ns (const Trace *trace, int32_t node)
{
  const MspHostEventView *events = &trace->events;
  int64_t self_ns = MSP_MAX (events->dur_ns[node], 0);
  int64_t end_ns = events->start_ns[node] + self_ns;
  int64_t covered_until_ns = events->start_ns[node];

  MSP_FOREACH_ROW (child, trace->tree.children, node)
    {
      int64_t from_ns = MSP_MAX (events->start_ns[child], covered_until_ns);
      int64_t until_ns =
          MSP_MIN (events->start_ns[child] + MSP_MAX (events->dur_ns[child], 0), end_ns);

      if (!is_listed (trace, child))
        continue;
      self_ns -= MSP_MAX (until_ns - from_ns, 0);
      covered_until_ns = MSP_MAX (covered_until_ns, until_ns);
    }
  return self_ns;
}

/* False if the side has no operators. */
static bool
add_side (Apis *self, Side side)
{
  const Trace *trace = &self->traces->sides[side];
  bool has_any = false;

  for (int32_t node = 0; node < trace->events.count; node++)
    {
      if (!is_listed (trace, node)
          || !is_in_scope (self->traces->book, side, trace->events.step_row[node]))
        continue;

      uint32_t name = name_key (self->traces, side, node);
      size_t position = msp_index_add (trace->run, &self->index, &name, sizeof name);

      while (self->items.count <= position)
        MSP_PUSH (trace->run, &self->items, (Api){ name });

      Api *api = &self->items.items[position];
      api->calls[side]++;
      api->total_ns[side] += MSP_MAX (trace->events.dur_ns[node], 0);
      api->self_ns[side] += self_time_ns (trace, node);
      has_any = true;
    }
  return has_any;
}

static void
add_row (Sheet *sheet, const Traces *traces, const Api *api)
{
  double values[SIDE_COUNT][MEASURE_COUNT];

  put (sheet, msp_text (name_of_key (traces, api->name)));
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      values[side][TOTAL_MS] = (double)api->total_ns[side] / 1e6;
      values[side][SELF_MS] = (double)api->self_ns[side] / 1e6;
      values[side][CALLS] = (double)api->calls[side];
      values[side][AVERAGE_MS] = known_or_zero (values[side][TOTAL_MS] / values[side][CALLS]);
      for (int measure = 0; measure < MEASURE_COUNT; measure++)
        put_real (sheet, rounded (values[side][measure], 2));
    }
  for (int measure = 0; measure < MEASURE_COUNT; measure++)
    put_ratio (sheet, values[BASE][measure], values[NEW][measure]);
  end_row (sheet);
}

void
add_api_sheet (Traces *traces)
{
  Sheet sheet = { traces->book, &layout };
  Apis apis = { traces };

  if (add_side (&apis, BASE) && add_side (&apis, NEW))
    for (size_t i = 0; i < apis.items.count; i++)
      add_row (&sheet, traces, &apis.items.items[i]);
}
