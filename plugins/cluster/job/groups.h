/* The part of layout_read () that joins the profiles' groups. */
#pragma once

#include "layout.h"

void groups_read (Layout *layout);

/* The digits that tie an Ascend operation's name to its group, as in `hcom_send__271_0_1`;
 * -1 for a name that does not identify one operation. */
int operation_name_suffix (const char *name);

typedef struct {
  int32_t first;
  int32_t stride;
  int32_t count;
} RankSeries;

/* All members of a group of which `group_members` has only some; else the count is 0. */
RankSeries abridged_members (const MspCommGroupView *groups, int32_t row);

/* Each member states the same series, so it is worth going through only the first time. */
bool is_new_series (MspRun *run, MspIndex *seen, size_t group, RankSeries series);
