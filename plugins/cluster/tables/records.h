/* Each rank's communication operations with their transfers, and their totals for each step and
 * group: what the time and bandwidth files hold. */
#pragma once

#include "usage.h"

#define TOTAL_NAME "Total Op Info"

typedef struct Packet {
  int64_t size_bytes;
  int64_t count;
  int64_t transit_ns;
  struct Packet *next;
} Packet;

typedef struct Transfer {
  const char *transport;
  int64_t size_bytes;
  int64_t transit_ns;
  double bandwidth_gbps;
  double large_packet_ratio; /* 0 in a total */
  Packet *packets;
  struct Transfer *next;
} Transfer;

typedef struct {
  const User *user;
  size_t group;
  int32_t step;
  bool is_total;
  const char *name;
  int64_t start_ns; /* null in a total */
  int64_t elapsed_ns;
  int64_t transit_ns;
  int64_t wait_ns;
  int64_t sync_ns;
  int64_t idle_ns;
  Transfer *transfers;
} Record;

typedef MSP_VEC (Record) Records;

/* Adds the user's operations, then its totals. Also reads transfers and packets.
 *
 * Off Ascend a kernel's name does not tell operations apart, so they are named by their type and
 * their order in the step and group: `allreduce_0`. With @needs_unique_names, a name that a
 * replayed graph repeats gets `#2`, `#3` and so on. */
void gather_records (const Usage *usage, const User *user, bool needs_unique_names,
                     Records *records);

/* @part_ns as a share of itself plus the record's transit time, to four places. */
double share_beside_transit (const Record *record, int64_t part_ns);

/* `step13`, or `step` without step marks. */
typedef struct {
  char text[sizeof "step-2147483647"];
} StepName;

StepName name_step (int32_t step);
