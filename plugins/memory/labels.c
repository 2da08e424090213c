#include "labels.h"

#include <string.h>

#define MODULE_PREFIX "nn.Module: "
#define MAX_MODULE_DEPTH 64

static const char *
event_name (const Study *study, int32_t row)
{
  return msp_string (study->events.strings, study->events.name[row]);
}

/* `aten::empty` allocates for nearly every operator, so the one that called it is named. */
static MspTextId
name_of_caller (const Study *study, const MspValue *helpers, int32_t op, MspTextId name)
{
  const MspHostEventView *events = &study->events;

  for (; op != MSP_NO_ROW && events->kind[op] == MSP_HOST_OP; op = events->parent[op])
    if (!msp_matches_any (helpers, event_name (study, op), msp_equals))
      return events->name[op];
  return name;
}

void
labels_number_operators (Study *study)
{
  const MspAllocationView *allocations = &study->allocations;
  const MspValue *helpers = msp_value_at (study->settings, "allocating_helpers");

  study->operator_of_block = MSP_NEW (study->run, size_t, (size_t)allocations->count);
  for (size_t i = 0; i < study->blocks.count; i++)
    {
      int32_t row = study->blocks.items[i].row;
      MspTextId name = allocations->name[row];

      if (study->events.count > 0
          && msp_matches_any (helpers, msp_string (allocations->strings, name), msp_equals))
        name = name_of_caller (study, helpers, allocations->op[row], name);
      study->operator_of_block[row] =
          msp_index_add (study->run, &study->operator_names, &name, sizeof name);
    }
}

const char *
operator_of (Study *study, const Block *block)
{
  size_t number = study->operator_of_block[block->row];
  MspTextId name;

  memcpy (&name, study->operator_names.keys.items[number].bytes, sizeof name);
  return name != MSP_NULL_TEXT ? msp_string (study->allocations.strings, name) : NULL;
}

const char *
source_of (Study *study, const Block *block)
{
  return msp_find_source (&study->sources, study->allocations.op[block->row]);
}

static bool
is_within (const Study *study, int32_t row, const MspValue *patterns)
{
  for (; row != MSP_NO_ROW; row = study->events.parent[row])
    if (msp_matches_pattern (patterns, event_name (study, row)))
      return true;
  return false;
}

static bool
is_forward (const Study *study, int32_t op)
{
  for (; op != MSP_NO_ROW; op = study->events.parent[op])
    if (study->events.module[op] != MSP_NO_ROW || study->events.sequence[op] >= 0)
      return true;
  return false;
}

const char *
phase_of (Study *study, const Block *block)
{
  const MspValue *phases = msp_value_at (study->settings, "phases");
  const MspAllocationView *allocations = &study->allocations;
  const char *name = msp_string (allocations->strings, allocations->name[block->row]);
  int32_t op = allocations->op[block->row];

  for (uint32_t i = 0; phases != NULL && i < phases->n_items; i++)
    {
      const MspValue *operators = msp_value_at (phases->items[i], "operators");
      const MspValue *frames = msp_value_at (phases->items[i], "frames");

      if (msp_matches_pattern (operators, name) || is_within (study, op, operators)
          || (op != MSP_NO_ROW && frames != NULL
              && is_within (study, study->events.frame[op], frames)))
        return msp_text_at (phases->items[i], "name");
    }
  return is_forward (study, op) ? "forward" : NULL;
}

const char *
phase_at (Study *study, size_t point)
{
  for (size_t i = study->blocks.count; i-- > 0;)
    if (study->blocks.items[i].first_point <= point)
      return phase_of (study, &study->blocks.items[i]);
  return NULL;
}

static int
length_without_instance (const char *name)
{
  const char *suffix = strrchr (name, '_');
  bool is_numbered =
      suffix != NULL && suffix[1] != '\0' && suffix[1 + strspn (suffix + 1, "0123456789")] == '\0';

  return (int)(is_numbered ? (size_t)(suffix - name) : strlen (name));
}

static const char *
module_path (Study *study, const Block *block, bool names_instances)
{
  const MspHostEventView *events = &study->events;
  int32_t op = study->allocations.op[block->row];
  const char *names[MAX_MODULE_DEPTH];
  size_t depth = 0;
  MspBuffer path = { 0 };

  for (int32_t row = op != MSP_NO_ROW ? events->module[op] : MSP_NO_ROW;
       row != MSP_NO_ROW && depth < MAX_MODULE_DEPTH; row = events->parent[row])
    if (events->kind[row] == MSP_HOST_MODULE)
      names[depth++] = event_name (study, row);

  while (depth-- > 0)
    {
      const char *name = names[depth];

      if (msp_starts_with (name, MODULE_PREFIX))
        name += strlen (MODULE_PREFIX);
      msp_append (study->run, &path, "%.*s%s",
                  names_instances ? (int)strlen (name) : length_without_instance (name), name,
                  depth > 0 ? "/" : "");
    }
  return path.text;
}

const char *
module_of (Study *study, const Block *block)
{
  return module_path (study, block, true);
}

const char *
module_class_of (Study *study, const Block *block)
{
  return module_path (study, block, false);
}
