/* The kinds of data that analyses need, and how each profiler is told to record them. */
#pragma once

#include "core/base/catalogue.h"
#include "core/model/model.h"

/* A profile meets it if @column of @table has a value. */
typedef struct {
  const char *name; /* its texts are `inspect.data.<name>` and `inspect.enables.<name>` */
  MspTableId table;
  const char *column;
  const char *values; /* patterns, joined by `|`, of which one must match; NULL for any value */
  /* What `metadata` says if it was switched on: `name=patterns`, joined by blanks. May be NULL. */
  const char *switches;
  gboolean is_about_collectives; /* beside the point in a profile that has none */
} MspNeed;

extern const MspNeed msp_needs[];
extern const guint msp_n_needs;

gboolean msp_need_is_met (const MspNeed *self, const MspBlock *block);

gboolean msp_need_was_switched_on (const MspNeed *self, const MspBlock *block);

/* `ascend` (a framework's), `msprof`, `kineto` and so on: each has switches of its own. */
const char *msp_profiler_of (const MspProfile *profile);

/* What to do for a profile that does not meet it; NULL if its profiler cannot record this. */
char *msp_need_advise (const MspNeed *self, const MspProfile *profile, const MspBlock *block,
                       const MspCatalogue *catalogue);

/* Likewise for a profile in which @table is empty. */
char *msp_table_advise (MspTableId table, const MspProfile *profile, const MspBlock *block,
                        const MspCatalogue *catalogue);
