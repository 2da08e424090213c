/* ascend_pytorch_profiler_<rank>.db, which is written in a host and a device half. */
#pragma once

#include "sdk/sample/write/ascend.h"
#include "sdk/sample/write/database.h"

typedef struct {
  const Profile *profile;
  const Recording *recording;
  Database *db;
  GString *scratch;
} ProfilerDb;

void profiler_db_add_host (const ProfilerDb *self);
void profiler_db_add_device (const ProfilerDb *self);

/* The id of @name in the enum table @table. */
Value profiler_db_enum (const char *table, const char *name);

static inline Value
profiler_db_time (const ProfilerDb *self, int64_t time_ns)
{
  return DB_INT (profile_time (self->profile, time_ns));
}
