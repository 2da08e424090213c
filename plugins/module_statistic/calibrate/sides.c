/* Sums a profile's kernels by module and operator. */
#include "calibrate.h"
#include "operator-rows.h"
#include "partial.h"

#include <msprof/lib/index.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <string.h>

enum {
  PART_PARENT,
  PART_MODULE,
  PART_OPERATOR,
  PART_KERNELS,
  PART_CALLS,
  PART_VISITS,
  PART_US,
  PART_COLUMNS,
};

static const MspColumnSpec columns[PART_COLUMNS] = {
  { "parent", MSP_TYPE_TEXT },  { "module", MSP_TYPE_TEXT }, { "operator", MSP_TYPE_TEXT },
  { "kernels", MSP_TYPE_TEXT }, { "calls", MSP_TYPE_I64 },   { "visits", MSP_TYPE_I64 },
  { "total_us", MSP_TYPE_F64 },
};

bool
side_write_partial (const Modules *modules)
{
  OperatorRows found = operator_rows_find (modules);
  MspTableWriter *table = MSP_ADD_TABLE (modules->run, "rows", 0, columns);

  for (size_t i = 0; i < found.rows.count; i++)
    {
      const OperatorRow *row = &found.rows.items[i];

      MSP_ADD_ROW (modules->run, table, msp_text (row->parent), msp_text (row->module),
                   msp_text (row->operator_name), msp_text (row->kernel_list),
                   msp_int (row->call_count), msp_int (row->visit_count), msp_us (row->total_ns));
    }
  return found.rows.count > 0;
}

static void
remove_word (char *text, const char *word)
{
  size_t length = strlen (word);

  for (char *found = text; length > 0 && (found = strstr (found, word)) != NULL;)
    memmove (found, found + length, strlen (found + length) + 1);
}

static const char *
key_of (MspRun *run, const char *parent, const char *name)
{
  const MspValue *words = msp_value_at (msp_settings (run), "ignored_words");
  char *key = msp_format (run, "%s\n%s", parent, name);

  for (uint32_t i = 0; words != NULL && i < words->n_items; i++)
    if (words->items[i]->text != NULL)
      remove_word (key, words->items[i]->text);
  return key;
}

/* `MatMul` is not in a list that has only `MatMulV2`. */
static bool
is_in_list (const char *list, const char *items)
{
  size_t length = strlen (items);

  for (const char *at = strstr (list, items); at != NULL && length > 0; at = strstr (at + 1, items))
    if ((at == list || at[-1] == ' ') && (at[length] == '\0' || at[length] == ','))
      return true;
  return length == 0;
}

static void
add_operator (MspRun *run, ModuleSum *module, OperatorSum more)
{
  module->total_us += more.total_us;
  for (size_t i = 0; i < module->operators.count; i++)
    {
      OperatorSum *sum = &module->operators.items[i];

      if (!msp_equals (sum->name, more.name))
        continue;
      if (!is_in_list (sum->kernel_list, more.kernel_list))
        sum->kernel_list = msp_format (run, "%s, %s", sum->kernel_list, more.kernel_list);
      sum->call_count += more.call_count;
      sum->total_us += more.total_us;
      return;
    }
  MSP_PUSH (run, &module->operators, more);
}

static int
by_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const OperatorSum *)b)->total_us, ((const OperatorSum *)a)->total_us);
}

Side
side_read (MspRun *run, const MspProfile *profile, int32_t rank)
{
  Partial part = partial_open (run, profile->index, "rows", PART_COLUMNS);
  Side self = { profile, rank };
  MspIndex keys = { 0 };

  for (size_t row = 0; row < part.row_count; row++)
    {
      const char *parent = partial_text (&part, row, PART_PARENT);
      const char *name = partial_text (&part, row, PART_MODULE);
      const char *key = key_of (run, parent, name);
      size_t position = msp_index_add_text (run, &keys, key);

      if (position >= self.modules.count)
        MSP_PUSH (run, &self.modules, (ModuleSum){ parent, name, key });

      ModuleSum *module = &self.modules.items[position];
      module->visit_count += partial_cell (&part, row, PART_VISITS).as.integer;
      self.total_us += partial_real (&part, row, PART_US);
      add_operator (run, module,
                    (OperatorSum){ partial_text (&part, row, PART_OPERATOR),
                                   partial_text (&part, row, PART_KERNELS),
                                   partial_cell (&part, row, PART_CALLS).as.integer,
                                   partial_real (&part, row, PART_US) });
    }
  for (size_t i = 0; i < self.modules.count; i++)
    msp_sort (run, self.modules.items[i].operators.items, self.modules.items[i].operators.count,
              sizeof (OperatorSum), by_time);
  msp_index_clear (run, &keys);
  return self;
}
