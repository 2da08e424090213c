/* What the fuzzer calls with each input, and the tests with each input that once found a fault. */
#pragma once

#include "core/parse/slice.h"

#include <glib.h>

typedef struct {
  const char *name;
  void (*run) (MspSlice input);
} FuzzTarget;

/* Ends in a row without a name. */
extern const FuzzTarget fuzz_targets[];

void fuzz_json (MspSlice input);
void fuzz_csv (MspSlice input);
void fuzz_folder (MspSlice input);
void fuzz_monitor (MspSlice input);
void fuzz_rule_pack (MspSlice input);
void fuzz_messages (MspSlice input);

/* An empty folder of this process, the same each time. It is removed at exit. */
const char *fuzz_scratch_dir (void);
