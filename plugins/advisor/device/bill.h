/* The kernels that a rule blames, each for a share of its time, summed by group. */
#pragma once

#include "check.h"
#include "device.h"

/* The first columns of a table of charges. */
#define CHARGE_COLUMNS                                                                             \
  { "rank", MSP_TYPE_I64 }, { "name", MSP_TYPE_TEXT }, { "type", MSP_TYPE_TEXT },                  \
      { "input_shapes", MSP_TYPE_TEXT }, { "input_types", MSP_TYPE_TEXT },                         \
      { "calls", MSP_TYPE_I64 }, { "time_us", MSP_TYPE_F64, "us" },                                \
  {                                                                                                \
    "lost_us", MSP_TYPE_F64, "us"                                                                  \
  }

typedef struct {
  int32_t number; /* of the group */
  const KernelGroup *group;
  MspTally tally;
  double lost_ns;
} Charge;

typedef struct {
  Check *check;
  const Device *device;
  double *lost_share; /* for each row of `kernels`; like the next, NULL until one is added */
  Charge *charges;    /* for each group; after bill_close (), those blamed, by their loss */
  size_t charge_count;
  MspTally tally;
} Bill;

Bill bill_open (Check *check);
void bill_add (Bill *self, int32_t kernel, double lost_share);
void bill_close (Bill *self);

/* Lets the next bill have its memory, which with many groups costs more to get than to fill. */
void bill_clear (Bill *self);

/* Adds a row of CHARGE_COLUMNS and then @more. */
void bill_add_row (const Bill *self, MspTableWriter *table, const Charge *charge,
                   const MspCell *more, uint32_t n_more);

#define BILL_ADD_ROW(self, table, charge, ...)                                                     \
  bill_add_row ((self), (table), (charge), (const MspCell[]){ __VA_ARGS__ },                       \
                (uint32_t)(sizeof ((const MspCell[]){ __VA_ARGS__ }) / sizeof (MspCell)))

/* With the recoverable time, and the source line of the costliest charge. */
Advice bill_advise (const Bill *self, const char *table);

/* Adds the totals and the costliest charge to the evidence. */
void bill_report (const Bill *self, Advice advice, const MspField *evidence, uint32_t n_evidence);
