/* Reports the mean of the profiles' trees, as much of it as the row limits allow. */
#include "files.h"
#include "merge.h"

#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <math.h>

#define NAMED_MODULES 3

static const MspColumnSpec module_columns[] = {
  { "module", MSP_TYPE_TEXT },
  { "total_us", MSP_TYPE_F64, "us" },
  { "share", MSP_TYPE_F64, .style = MSP_STYLE_PERCENT },
  { "self_us", MSP_TYPE_F64, "us" },
  { "forward_us", MSP_TYPE_F64, "us" },
  { "backward_us", MSP_TYPE_F64, "us" },
  { "other_us", MSP_TYPE_F64, "us" },
  { "communication_us", MSP_TYPE_F64, "us" },
  { "copy_us", MSP_TYPE_F64, "us" },
  { "level", MSP_TYPE_I64 },
  { "layers", MSP_TYPE_I64 },
  { "calls", MSP_TYPE_F64 },
  { "profiles", MSP_TYPE_I64 },
  { "path", MSP_TYPE_TEXT },
};

static const MspColumnSpec kernel_columns[] = {
  { "module", MSP_TYPE_TEXT },       { "kind", MSP_TYPE_TEXT }, { "operator", MSP_TYPE_TEXT },
  { "time_us", MSP_TYPE_F64, "us" }, { "calls", MSP_TYPE_F64 }, { "kernel", MSP_TYPE_TEXT },
  { "path", MSP_TYPE_TEXT },
};

static int
by_total (const void *a, const void *b)
{
  return MSP_COMPARE (compute_us (*(Node *const *)b), compute_us (*(Node *const *)a));
}

static int
by_self (const void *a, const void *b)
{
  return MSP_COMPARE ((*(Node *const *)b)->self_us, (*(Node *const *)a)->self_us);
}

static Node **
sort_modules (const Merge *self, int (*compare) (const void *, const void *))
{
  size_t count = self->nodes.count - FIRST_MODULE;
  Node **sorted = MSP_NEW (self->run, Node *, count);

  for (size_t i = 0; i < count; i++)
    sorted[i] = &self->nodes.items[FIRST_MODULE + i];
  msp_sort (self->run, (void *)sorted, count, sizeof (Node *), compare);
  return sorted;
}

static bool
has_twin (const Merge *self, const Node *node)
{
  for (const Node *other = self->nodes.items; other < self->nodes.items + self->nodes.count;
       other++)
    if (other != node && other->parent == node->parent && other->layer_count == node->layer_count
        && msp_equals (other->class_name, node->class_name))
      return true;
  return false;
}

/* Folded layers go by their class, or by the first one's name where the class is ambiguous. */
static const char *
label_of (const Merge *self, const Node *node)
{
  if (node->layer_count <= 1)
    return node->name;
  return msp_format (self->run, "%s ×%lld", has_twin (self, node) ? node->name : node->class_name,
                     (long long)node->layer_count);
}

/* Enough to tell `Linear ×24` of the attention from that of the MLP. */
static const char *
label_with_parent (const Merge *self, const Node *node)
{
  if (node->level < 2)
    return label_of (self, node);

  const Node *parent = &self->nodes.items[node->parent];
  return msp_format (self->run, "%s/%s",
                     parent->layer_count > 1 ? parent->class_name : parent->name,
                     label_of (self, node));
}

static MspCell
mean_of (const Merge *self, double sum)
{
  return msp_real (rounded (sum / self->profile_count, 3));
}

static void
add_module_row (const Merge *self, MspTableWriter *table, const Node *node)
{
  const Node *root = &self->nodes.items[ROOT];
  MspBuffer label = { 0 };

  for (int32_t i = 0; i < node->level; i++)
    msp_append (self->run, &label, "· ");
  msp_append (self->run, &label, "%s", label_of (self, node));
  MSP_ADD_ROW (
      self->run, table, msp_text (label.text), mean_of (self, compute_us (node)),
      msp_real (rounded (compute_us (node) / compute_us (root), 4)), mean_of (self, node->self_us),
      mean_of (self, node->time_us[TIME_FORWARD]), mean_of (self, node->time_us[TIME_BACKWARD]),
      mean_of (self, node->time_us[TIME_OTHER]), mean_of (self, node->time_us[TIME_COMMUNICATION]),
      mean_of (self, node->time_us[TIME_COPY]), msp_int (node->level),
      msp_int (node->path != NULL ? node->layer_count : MSP_NULL_I64),
      mean_of (self, node->path != NULL ? node->calls : NAN),
      msp_int (node->profile_count > 0 ? node->profile_count : MSP_NULL_I64),
      msp_text (node->path));
}

/* The children that are not shown make one row, so that each level adds up. */
static void
add_hidden_children (const Merge *self, MspTableWriter *table, MspRowLists children, int32_t parent)
{
  Node rest = { .level = self->nodes.items[parent].level + 1 };
  int64_t count = 0;

  MSP_FOREACH_ROW (child, children, parent)
    if (!self->nodes.items[child].is_shown)
      {
        add_times (&rest, &self->nodes.items[child]);
        count++;
      }
  if (count == 0)
    return;
  rest.name = self->run->host->text (self->run, "module_statistic.row.more",
                                     MSP_FIELDS ({ "count", msp_int (count) }));
  rest.self_us = compute_us (&rest);
  add_module_row (self, table, &rest);
}

static int32_t
first_shown (const Merge *self, MspRowLists children, int32_t node)
{
  while (node != MSP_NO_ROW && !self->nodes.items[node].is_shown)
    node = children.next[node];
  return node;
}

/* A parent takes at least as long as its child and sorts before it, so the choice is a tree. */
static void
report_modules (Merge *self)
{
  Node *nodes = self->nodes.items;
  Node **sorted = sort_modules (self, by_total);
  double limit = msp_number_at (msp_settings (self->run), "max_modules");
  int32_t *parents = MSP_NEW (self->run, int32_t, self->nodes.count);
  MspTableWriter *table = MSP_ADD_TABLE (self->run, "modules", MSP_TABLE_IN_REPORT, module_columns);

  for (size_t i = 0; i + FIRST_MODULE < self->nodes.count && (double)i < limit; i++)
    sorted[i]->is_shown = true;
  for (size_t i = 0; i < self->nodes.count; i++)
    parents[i] = i < FIRST_MODULE ? MSP_NOT_LISTED : nodes[i].parent;

  MspRowLists children =
      msp_list_rows (self->run, parents, (int32_t)self->nodes.count, (int32_t)self->nodes.count);
  for (int32_t node = ROOT; node != MSP_NO_ROW;)
    {
      int32_t next = first_shown (self, children, children.first[node]);

      add_module_row (self, table, &nodes[node]);
      for (; next == MSP_NO_ROW && node != MSP_NO_ROW; node = nodes[node].parent)
        {
          add_hidden_children (self, table, children, node);
          next = node != ROOT ? first_shown (self, children, children.next[node]) : MSP_NO_ROW;
        }
      node = next;
    }
  add_module_row (self, table, &nodes[OUTSIDE]);
}

static int
by_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const Work *)b)->time_us, ((const Work *)a)->time_us);
}

static void
report_kernels (Merge *self)
{
  static const char *const kinds[TIME_KINDS] = { "forward", "backward", "other", "communication",
                                                 "copy" };
  double limit = msp_number_at (msp_settings (self->run), "max_kernels");
  MspTableWriter *table = MSP_ADD_TABLE (self->run, "kernels", MSP_TABLE_IN_REPORT, kernel_columns);

  msp_sort (self->run, self->works.items, self->works.count, sizeof (Work), by_time);
  for (size_t i = 0; i < self->works.count && (double)i < limit; i++)
    {
      const Work *work = &self->works.items[i];
      const Node *node = &self->nodes.items[work->node];

      MSP_ADD_ROW (self->run, table, msp_text (label_with_parent (self, node)),
                   msp_text (kinds[work->kind]), msp_text (work->operator_name),
                   mean_of (self, work->time_us), mean_of (self, work->calls),
                   msp_text (work->kernel), msp_text (node->path));
    }
}

static void
report_heaviest (const Merge *self)
{
  MspRun *run = self->run;
  Node **sorted = sort_modules (self, by_self);
  double total_us = compute_us (&self->nodes.items[ROOT]);
  MspBuffer list = { 0 };

  for (size_t i = 0; i + FIRST_MODULE < self->nodes.count && i < NAMED_MODULES; i++)
    if (sorted[i]->self_us > 0)
      msp_append_item (
          run, &list, ", ",
          run->host->text (run, "module_statistic.item",
                           MSP_FIELDS ({ "module", msp_text (label_with_parent (self, sorted[i])) },
                                       { "share", msp_real (sorted[i]->self_us / total_us) })));
  if (list.text != NULL)
    msp_add_finding (
        run, (MspFinding){ .id = "module_statistic.heaviest", .table = "modules" },
        MSP_FIELDS ({ "modules", msp_text (list.text) }, { "compute_us", mean_of (self, total_us) },
                    { "outside_share", msp_real (self->nodes.items[OUTSIDE].self_us / total_us) }));
}

void
report_tree (MspRun *run)
{
  Merge self = merge_trees (run);

  report_modules (&self);
  report_kernels (&self);
  report_heaviest (&self);
  msp_add_chart (run, (MspChart){
                          .kind = MSP_CHART_ICICLE,
                          .id = "module_statistic.modules",
                          .table = "modules",
                          .label = "module",
                          .y = "level",
                          .values = MSP_NAMES ("total_us"),
                      });
}
