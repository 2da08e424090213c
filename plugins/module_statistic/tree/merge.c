#include "merge.h"

#include "partial.h"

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

static void
sum_up (Merge *self)
{
  Node *nodes = self->nodes.items;

  for (size_t i = 0; i < self->nodes.count; i++)
    nodes[i].self_us = compute_us (&nodes[i]);
  for (size_t i = self->nodes.count - 1; i > ROOT; i--)
    add_times (&nodes[nodes[i].parent], &nodes[i]);
}

Merge
merge_trees (MspRun *run)
{
  Merge self = { run };

  MSP_PUSH (
      run, &self.nodes,
      (Node){ run->host->text (run, "module_statistic.row.all", NULL, 0), .parent = MSP_NO_ROW });
  MSP_PUSH (run, &self.nodes,
            (Node){ run->host->text (run, "module_statistic.row.outside", NULL, 0), .parent = ROOT,
                    .level = 1 });
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      Partial folds = partial_open (run, i, "folds", FOLD_COLUMNS);
      Partial works = partial_open (run, i, "work", WORK_COLUMNS);

      merge_work (&self, &works, merge_folds (&self, &folds));
      self.profile_count += folds.row_count > 0;
    }
  self.nodes.items[ROOT].profile_count = (int64_t)self.profile_count;
  sum_up (&self);
  return self;
}
