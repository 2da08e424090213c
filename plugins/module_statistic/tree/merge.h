/* The trees of all profiles as one. Figures are sums over the profiles, for one step. */
#pragma once

#include "tree.h"

#include <msprof/lib/index.h>
#include <msprof/lib/text.h>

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

/* For reduce. */
Merge merge_trees (MspRun *run);

static inline double
compute_us (const Node *node)
{
  return node->time_us[TIME_FORWARD] + node->time_us[TIME_BACKWARD] + node->time_us[TIME_OTHER];
}

static inline void
add_times (Node *sum, const Node *node)
{
  for (size_t kind = 0; kind < TIME_KINDS; kind++)
    sum->time_us[kind] += node->time_us[kind];
}
