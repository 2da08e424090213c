#include "core/sql/columns.h"

enum {
  FORMAT = MSP_SQL_N_PROFILE_COLUMNS,
  PLATFORM,
  SOURCE,
  DAMAGE_COUNT,
};

static const MspColumnSchema profile_columns[] = {
  [MSP_SQL_PROFILE] = { "profile", MSP_TYPE_I32, "", "Number of the profile, from 0" },
  [MSP_SQL_RANK] = { "rank", MSP_TYPE_I32, "", "Rank within the job; null if not recorded" },
  [MSP_SQL_DEVICE] = { "device", MSP_TYPE_I32, "", "Device id; null if not recorded, or on a CPU" },
  [MSP_SQL_CAPTURE] = { "capture", MSP_TYPE_I32, "", "Number of the capture; 0 is the oldest" },
  [MSP_SQL_ROLE] = { "role", MSP_TYPE_ENUM, "target,baseline,previous",
                     "What its capture is for; null in the other captures" },
  [FORMAT] = { "format", MSP_TYPE_TEXT, "", "Such as `ascend-text`" },
  [PLATFORM] = { "platform", MSP_TYPE_TEXT, "", "`ascend`, `cuda`, `rocm` or `cpu`" },
  [SOURCE] = { "source", MSP_TYPE_TEXT, "", "The folder or file that it was read from" },
  [DAMAGE_COUNT] = { "damage_count", MSP_TYPE_I32, "",
                     "Above 0, some of what was read of it was lost or repaired" },
};

static const MspColumnSchema id_column = {
  "id", MSP_TYPE_I64, "", "`profile` × 10000000000 + the row's position in its profile, from 0"
};

const char *
msp_sql_table_name (guint table)
{
  return table == MSP_SQL_PROFILES ? "profiles" : msp_table_schema (table)->name;
}

guint
msp_sql_column_count (guint table)
{
  if (table == MSP_SQL_PROFILES)
    return G_N_ELEMENTS (profile_columns);
  return MSP_SQL_FIRST_OWN_COLUMN + msp_table_schema (table)->n_columns;
}

const MspColumnSchema *
msp_sql_column (guint table, guint column)
{
  if (table == MSP_SQL_PROFILES || column < MSP_SQL_N_PROFILE_COLUMNS)
    return &profile_columns[column];
  if (column == MSP_SQL_ID)
    return &id_column;
  return &msp_table_schema (table)->columns[column - MSP_SQL_FIRST_OWN_COLUMN];
}

char *
msp_sql_column_name (guint table, guint column)
{
  const char *name = msp_sql_column (table, column)->name;
  gboolean is_taken = table != MSP_SQL_PROFILES && column < MSP_SQL_FIRST_OWN_COLUMN
                      && msp_table_find_column (table, name) >= 0;

  return g_strconcat (is_taken ? "profile_" : "", name, NULL);
}

const char *
msp_sql_type_name (MspType type)
{
  if (type == MSP_TYPE_TEXT || type == MSP_TYPE_ENUM)
    return "TEXT";
  return type == MSP_TYPE_F64 ? "REAL" : "INTEGER";
}

MspCell
msp_sql_profile_cell (const MspProfile *profile, guint column)
{
  static const char *const roles[] = { NULL, "target", "baseline", "previous" };

  switch (column)
    {
    case MSP_SQL_PROFILE:
      return msp_int (profile->index);
    case MSP_SQL_RANK:
      return msp_int32 (profile->rank);
    case MSP_SQL_DEVICE:
      return msp_int32 (profile->device);
    case MSP_SQL_CAPTURE:
      return msp_int32 (profile->capture);
    case MSP_SQL_ROLE:
      return msp_text (profile->role < G_N_ELEMENTS (roles) ? roles[profile->role] : NULL);
    case FORMAT:
      return msp_text (profile->format);
    case PLATFORM:
      return msp_text (profile->platform);
    case SOURCE:
      return msp_text (profile->source);
    default:
      return msp_int (profile->damage_count);
    }
}
