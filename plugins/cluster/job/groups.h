/* The part of layout_read () that joins the profiles' groups. */
#pragma once

#include "layout.h"

void groups_read (Layout *layout);

/* The digits that tie an Ascend operation's name to its group, as in `hcom_send__271_0_1`;
 * -1 for a name that does not identify one operation. */
int operation_name_suffix (const char *name);
