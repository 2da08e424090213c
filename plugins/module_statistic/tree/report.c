/* Merges the profiles' trees into their mean, and reports as much of it as the row limits allow. */
#include "files.h"
#include "tree.h"

#include <msprof/lib/index.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <math.h>

#define NAMED_MODULES 3

enum {
  ROOT,
  OUTSIDE,
  FIRST_MODULE,
};

typedef struct {
  const char *name;
  const char *class_name;
  const char *path;
  int32_t parent;
  int32_t level;
  int64_t layer_count;
  int64_t profile_count;
  double calls;
  double self_us;
  double time_us[TIME_KINDS]; /* with its children's, once they are summed up */
  bool is_shown;
} Node;

typedef struct {
  int32_t node;
  TimeKind kind;
  const char *operator_name;
  const char *kernel;
  double calls;
  double time_us;
} Work;

typedef struct {
  MspRun *run;
  double profile_count;
  MspIndex node_index;
  MSP_VEC (Node) nodes;
  MspIndex work_index;
  MSP_VEC (Work) works;
  MspBuffer key;
} Merge;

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

static const char *
say (const Merge *self, const char *id, int64_t count)
{
  return self->run->host->text (self->run, id, MSP_FIELDS ({ "count", msp_int (count) }));
}

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

static int32_t
find_node (Merge *self, int32_t parent, const char *name, const char *class_name)
{
  self->key.length = 0;
  msp_append (self->run, &self->key, "%d %s", parent, name);

  size_t position =
      FIRST_MODULE + msp_index_add_text (self->run, &self->node_index, self->key.text);
  if (position == self->nodes.count)
    {
      Node above = self->nodes.items[parent];
      const char *path = parent == ROOT ? name : msp_format (self->run, "%s/%s", above.path, name);

      MSP_PUSH (self->run, &self->nodes, (Node){ name, class_name, path, parent, above.level + 1 });
    }
  return (int32_t)position;
}

/* Returns the node of each row. */
static int32_t *
merge_folds (Merge *self, const Partial *folds)
{
  int32_t *node_of_row = MSP_NEW (self->run, int32_t, folds->row_count);

  for (size_t row = 0; row < folds->row_count; row++)
    {
      int64_t parent = partial_cell (folds, row, FOLD_PARENT).as.integer;

      node_of_row[row] = row == 0
                             ? OUTSIDE
                             : find_node (self, parent != MSP_NO_ROW ? node_of_row[parent] : ROOT,
                                          partial_text (folds, row, FOLD_NAME),
                                          partial_text (folds, row, FOLD_CLASS));

      Node *node = &self->nodes.items[node_of_row[row]];
      node->layer_count =
          MSP_MAX (node->layer_count, partial_cell (folds, row, FOLD_LAYERS).as.integer);
      node->profile_count++;
      node->calls += partial_real (folds, row, FOLD_CALLS);
      for (size_t kind = 0; kind < TIME_KINDS; kind++)
        node->time_us[kind] += partial_real (folds, row, FOLD_SELF_US + kind);
    }
  return node_of_row;
}

static void
merge_work (Merge *self, const Partial *works, const int32_t *node_of_row)
{
  for (size_t row = 0; row < works->row_count; row++)
    {
      Work work = { node_of_row[partial_cell (works, row, WORK_FOLD).as.integer],
                    (TimeKind)partial_cell (works, row, WORK_KIND).as.integer,
                    partial_cell (works, row, WORK_OPERATOR).as.text,
                    partial_cell (works, row, WORK_KERNEL).as.text };

      self->key.length = 0;
      msp_append (self->run, &self->key, "%d %d %s\n%s", work.node, (int)work.kind,
                  or_empty (work.operator_name), or_empty (work.kernel));

      size_t position = msp_index_add_text (self->run, &self->work_index, self->key.text);
      if (position == self->works.count)
        MSP_PUSH (self->run, &self->works, work);
      self->works.items[position].calls += partial_real (works, row, WORK_CALLS);
      self->works.items[position].time_us += partial_real (works, row, WORK_US);
    }
}

static double
compute_us (const Node *node)
{
  return node->time_us[TIME_FORWARD] + node->time_us[TIME_BACKWARD] + node->time_us[TIME_OTHER];
}

static void
add_times (Node *sum, const Node *node)
{
  for (size_t kind = 0; kind < TIME_KINDS; kind++)
    sum->time_us[kind] += node->time_us[kind];
}

static void
sum_up (Merge *self)
{
  Node *nodes = self->nodes.items;

  for (size_t i = 0; i < self->nodes.count; i++)
    nodes[i].self_us = compute_us (&nodes[i]);
  for (size_t i = self->nodes.count - 1; i > ROOT; i--)
    add_times (&nodes[nodes[i].parent], &nodes[i]);
}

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
  rest.name = say (self, "module_statistic.row.more", count);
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
  Merge self = { run };

  MSP_PUSH (run, &self.nodes,
            (Node){ say (&self, "module_statistic.row.all", 0), .parent = MSP_NO_ROW });
  MSP_PUSH (run, &self.nodes,
            (Node){ say (&self, "module_statistic.row.outside", 0), .parent = ROOT, .level = 1 });
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      Partial folds = partial_open (run, i, "folds", FOLD_COLUMNS);
      Partial works = partial_open (run, i, "work", WORK_COLUMNS);

      merge_work (&self, &works, merge_folds (&self, &folds));
      self.profile_count += folds.row_count > 0;
    }
  self.nodes.items[ROOT].profile_count = (int64_t)self.profile_count;
  sum_up (&self);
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
