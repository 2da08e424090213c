#pragma once

#include "core/model/model.h"
#include "core/model/store.h"

typedef struct {
  MspProfile profile;
  MspExtent extent;
  MspTableSet absent_tables;
} Entry;

struct MspModel {
  GMutex lock;
  MspStore *store;
  GStringChunk *texts;
  GPtrArray *entries;
  guint count_with_role;
  MspFetchFunc fetch;
  gpointer fetch_data;
};

MspProfile *msp_model_add_entry (MspModel *self, const MspProfile *profile, MspExtent extent);
void msp_model_number_profiles (MspModel *self);
