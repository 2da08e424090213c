/* Boils a profile down to its folded tree, and the kernels of each of its rows. */
#include "tree.h"

#include <msprof/lib/emit.h>
#include <msprof/lib/index.h>
#include <msprof/lib/text.h>

static const MspColumnSpec fold_columns[FOLD_COLUMNS] = {
  { "parent", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "class", MSP_TYPE_TEXT },
  { "layers", MSP_TYPE_I64 },
  { "calls", MSP_TYPE_F64 },
  { "forward_us", MSP_TYPE_F64 },
  { "backward_us", MSP_TYPE_F64 },
  { "other_us", MSP_TYPE_F64 },
  { "communication_us", MSP_TYPE_F64 },
  { "copy_us", MSP_TYPE_F64 },
};

static const MspColumnSpec work_columns[WORK_COLUMNS] = {
  { "fold", MSP_TYPE_I64 },    { "kind", MSP_TYPE_I64 },  { "operator", MSP_TYPE_TEXT },
  { "kernel", MSP_TYPE_TEXT }, { "calls", MSP_TYPE_F64 }, { "time_us", MSP_TYPE_F64 },
};

typedef struct {
  uint32_t fold_row;
  uint32_t kind;
  MspTextId operator_name;
  MspTextId kernel;
} WorkKey;

typedef struct {
  WorkKey key;
  int64_t count;
  int64_t total_ns;
} Work;

typedef MSP_VEC (Work) Works;

/* An Ascend kernel's name may have a serial number, as a collective's always has there. */
static MspTextId
kernel_label (const MspKernelView *kernels, int32_t kernel)
{
  bool is_numbered =
      msp_starts_with (msp_string (kernels->strings, kernels->name[kernel]), "hcom_");

  return kernels->type[kernel] != MSP_NULL_TEXT || is_numbered ? kernels->type[kernel]
                                                               : kernels->name[kernel];
}

static Works
gather_work (const Layers *layers)
{
  const Modules *modules = layers->modules;
  const MspKernelView *kernels = &modules->kernels;
  MspIndex index = { 0 };
  Works works = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (!modules->counts_kernel[i])
        continue;

      int32_t origin = modules->origin_of_kernel[i];
      WorkKey key = { (uint32_t)(fold_of_kernel (layers, i) + 1), time_kind_of_kernel (modules, i),
                      origin != MSP_NO_ROW ? modules->events.name[origin] : MSP_NULL_TEXT,
                      kernel_label (kernels, i) };
      size_t position = msp_index_add (modules->run, &index, &key, sizeof key);

      if (position >= works.count)
        MSP_PUSH (modules->run, &works, (Work){ key });
      works.items[position].count++;
      works.items[position].total_ns += kernels->dur_ns[i];
    }
  return works;
}

static void
write_folds (const Layers *layers, const double *self_us)
{
  MspRun *run = layers->modules->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, "folds", 0, fold_columns);

  for (size_t row = 0; row <= layers->folds.count; row++)
    {
      Fold fold = row > 0 ? layers->folds.items[row - 1] : (Fold){ .parent = MSP_NO_ROW };
      Layer first = row > 0 ? layers->layers.items[fold.first_layer] : (Layer){ 0 };
      MspCell cells[FOLD_COLUMNS] = {
        msp_int (fold.parent != MSP_NO_ROW ? fold.parent + 1 : MSP_NO_ROW),
        msp_text (first.name),
        msp_text (first.class_name),
        msp_int (fold.layer_count),
        msp_real ((double)fold.call_count / layers->modules->step_count),
      };

      for (size_t kind = 0; kind < TIME_KINDS; kind++)
        cells[FOLD_SELF_US + kind] = msp_real (self_us[row * TIME_KINDS + kind]);
      run->host->add_row (table, cells, FOLD_COLUMNS);
    }
}

void
write_partials (const Layers *layers)
{
  const Modules *modules = layers->modules;
  MspRun *run = modules->run;
  Works works = gather_work (layers);
  double *self_us = MSP_NEW (run, double, (layers->folds.count + 1) * TIME_KINDS);
  MspTableWriter *table = MSP_ADD_TABLE (run, "work", 0, work_columns);

  for (size_t i = 0; i < works.count; i++)
    {
      const Work *work = &works.items[i];
      double time_us = (double)work->total_ns / 1e3 / modules->step_count;

      self_us[(size_t)work->key.fold_row * TIME_KINDS + work->key.kind] += time_us;
      MSP_ADD_ROW (run, table, msp_int (work->key.fold_row), msp_int (work->key.kind),
                   msp_pooled_text (modules->kernels.strings, work->key.operator_name),
                   msp_pooled_text (modules->kernels.strings, work->key.kernel),
                   msp_real ((double)work->count / modules->step_count), msp_real (time_us));
    }
  write_folds (layers, self_us);
}
