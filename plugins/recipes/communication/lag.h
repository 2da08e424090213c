/* Follows a late rank back in time beside a punctual one, to where the two were last level. */
#pragma once

#include <msprof/sdk.h>

typedef struct {
  const char *name;
  int64_t start_ns; /* on the late rank's clock */
  int64_t dur_ns;
} Event;

typedef MSP_VEC (Event) Events; /* in start order */

typedef struct {
  const char *name; /* NULL if there is none */
  int64_t amount_ns;
} Peak;

typedef struct {
  bool has_pairs;
  bool is_level;         /* the last pair started within the tolerance */
  int64_t late_start_ns; /* of the last pair, which is the earliest */
  int64_t punctual_start_ns;
  Peak excess; /* of duration; an event that the punctual rank lacks counts whole */
  Peak lag;    /* of start */
} Trail;

/* Each late event, from the last, pairs with the last unused punctual one of its name. */
Trail follow_lag (MspRun *run, const Events *late, const Events *punctual, int64_t tolerance_ns);
