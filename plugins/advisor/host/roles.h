/* What each host event does, as far as the device is concerned. The names are in the
 * configuration under `ledger` and under the rules that own them. */
#pragma once

#include "study.h"

typedef enum {
  ROLE_NONE, /* step marks, annotations and OS calls, which only label or repeat other events */
  ROLE_GC,
  ROLE_LOADING,
  ROLE_COMPILING,
  ROLE_DISPATCHING, /* a call that compiles an operator if need be, and launches it */
  ROLE_SETTING_UP,  /* a runtime call far too long for a launch */
  ROLE_ALLOCATING,
  ROLE_BLOCKING, /* waits for the device */
  ROLE_COPYING,
  ROLE_LAUNCHING, /* any other runtime call, and the task queue */
  ROLE_OPERATOR,
  ROLE_PYTHON,
  ROLE_COUNT,
} Role;

struct Roles {
  uint8_t *of_event;
  MspIntervals time[ROLE_COUNT]; /* merged, over all threads */
};

const Roles *roles_assign (const Study *study);
