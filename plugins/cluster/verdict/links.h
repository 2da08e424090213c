/* Links that move data far more slowly than others of their kind. */
#pragma once

#include "trial.h"

/* One direction within one group. */
typedef struct {
  int32_t group;
  int32_t src_local;
  int32_t dst_local;
  int32_t src_rank; /* or null, like the next */
  int32_t dst_rank;
  const char *transport;
  double gbps;
  double transit_ns;
  double usual_gbps;
  bool is_assumed; /* the usual bandwidth is a setting, for want of other links */
} Link;

typedef MSP_VEC (Link) Links;

/* The slow ones, the most time lost first. Sets the inquiry's `has_slow_link`. */
Links links_find_slow (Inquiry *inquiry);

/* Emits the table `slow_links`, and the finding if they cost anything. */
void links_try (Trial *trial, const Links *slow);
