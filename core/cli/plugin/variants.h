/* Copies of a model that lack something, as real captures do. */
#pragma once

#include "core/model/model.h"

enum {
  MSP_EVERY_COLUMN = -1
};

typedef struct {
  gboolean is_empty;       /* one profile, in which nothing was recorded */
  gboolean is_anonymous;   /* one profile, without rank or device */
  MspTableSet lost_tables; /* have no rows */
  gboolean spares_some;    /* every second profile keeps those rows */
  MspTableSet null_tables; /* get nulls: some in each profile, and nothing else in the first */
  int null_column;         /* a position in those tables, or MSP_EVERY_COLUMN */
} MspVariant;

MspModel *msp_variant_make (const MspModel *model, const MspVariant *variant, GError **error);

/* FALSE for the columns that every row has. */
gboolean msp_column_may_be_null (MspTableId table, guint column);

/* @tables, and those without which their rows cannot exist. */
MspTableSet msp_tables_with_owners (MspTableSet tables);
