/* Who called whom: the operators and the modules of a profile as trees, with their kernels.
 * Declare the tables `host_events` and `kernels`.
 *
 * Spans nest within their thread. One that nothing on its own thread encloses goes under the span
 * of the main thread that holds all of it, as the backward pass does under a `backward` label. */
#ifndef MSPROF_LIB_TREES_H
#define MSPROF_LIB_TREES_H

#include <msprof/plugin.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As an owner or a parent: the row is in no list, not even that of MSP_NO_ROW. */
#define MSP_NOT_LISTED (-2)

/* For each owner its rows, in order. MSP_NO_ROW is an owner too. */
typedef struct {
  const int32_t *first; /* by owner */
  const int32_t *next;  /* by row */
} MspRowLists;

MspRowLists msp_list_rows (MspRun *run, const int32_t *owners, int32_t row_count,
                           int32_t owner_count);

#define MSP_FOREACH_ROW(row, lists, owner)                                                         \
  for (int32_t row = (lists).first[owner]; (row) != MSP_NO_ROW; (row) = (lists).next[row])

/* The nodes are rows of `host_events`: operators, annotations and, on a GPU, runtime calls.
 * Step marks are left out, so the operators of a step are roots. A parent precedes its children. */
typedef struct {
  const int32_t *parent; /* MSP_NO_ROW for a root, MSP_NOT_LISTED for what is no node */
  MspRowLists children;  /* those of MSP_NO_ROW are the roots */
  const int32_t *node_of_kernel;
} MspOperatorTree;

MspOperatorTree msp_operator_tree (MspRun *run, const MspProfile *profile);

/* A module's place in the model, shared by all its calls. */
typedef struct {
  const char *name; /* as recorded, such as `nn.Module: Linear_2` */
  /* The enclosing module's path, which comes earlier; for a backward path, its forward one. */
  int32_t parent;
  bool is_backward;
} MspModulePath;

typedef struct {
  int32_t path;
  int32_t parent;  /* the enclosing call; a backward call is a root and has no children */
  int32_t forward; /* for a backward call, the call that it takes the gradient of */
  int32_t event;   /* its row of `host_events`; MSP_NO_ROW for a marker */
  int32_t step_row;
  int64_t start_ns;
  int64_t dur_ns;
} MspModuleCall;

/* Calls of modules and of the optimizer, and the backward operators of what modules called. */
typedef struct {
  const MspModuleCall *calls; /* in start order */
  int32_t call_count;
  const MspModulePath *paths; /* as first seen */
  int32_t path_count;
  MspRowLists children;
  const int32_t
      *call_of_event; /* the innermost call that an operator or runtime call is, or is in */
  const int32_t *call_of_kernel; /* the innermost call that launched it */
} MspModuleTree;

/* Modules are the `nn.Module:` frames or, if @marker_domain is not NULL, the ranges of that domain
 * (declare `markers`). Without any, the tree has no calls. */
MspModuleTree msp_module_tree (MspRun *run, const MspProfile *profile, const char *marker_domain);

/* The same for any choice of ranges: @is_module has a flag for each row of `markers`, or is NULL
 * for the frames. */
MspModuleTree msp_module_tree_of_markers (MspRun *run, const MspProfile *profile,
                                          const bool *is_module);

#ifdef __cplusplus
}
#endif

#endif
