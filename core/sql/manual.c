#include "core/sql/manual.h"

#include "core/sql/columns.h"

static const char introduction[] =
    "# The model\n"
    "\n"
    "Every format is read into these tables. Query them with [SQL](sql.md), or read their columns\n"
    "from a [plugin](plugins.md). This page is the output of `msprof-host sql --schema`; to "
    "change\n"
    "it, edit `sdk/include/msprof/schema.h`.\n"
    "\n"
    "Unknown is null, never 0. Within a profile, a table that has a `start_ns` is in start order,\n"
    "rows without a start last. A column of the type *row* points into another table of the same\n"
    "profile: in SQL it holds that row's `id`, and in a plugin its position.\n"
    "\n"
    "## Columns of every table\n"
    "\n"
    "These exist in SQL only. Where a table has a column of its own with the same name, the\n"
    "profile's is prefixed: `comm_groups.profile_role`.\n";

static void
append_type (GString *page, const MspColumnSchema *column)
{
  if (column->type == MSP_TYPE_ROW)
    g_string_append_printf (page, "row of [%s](#%s)", column->detail, column->detail);
  else if (column->type == MSP_TYPE_ENUM)
    {
      g_auto (GStrv) labels = g_strsplit (column->detail, ",", -1);
      g_autofree char *list = g_strjoinv ("`, `", labels);

      g_string_append_printf (page, "one of `%s`", list);
    }
  else
    {
      g_autofree char *name = g_ascii_strdown (msp_sql_type_name (column->type), -1);

      g_string_append_printf (page, "%s%s%s", name, column->detail[0] != '\0' ? ", " : "",
                              column->detail);
    }
}

static void
append_columns (GString *page, guint table, guint first, guint end)
{
  g_string_append (page, "\n| Column | Type | Meaning |\n|---|---|---|\n");
  for (guint i = first; i < end; i++)
    {
      const MspColumnSchema *column = msp_sql_column (table, i);

      g_string_append_printf (page, "| `%s` | ", column->name);
      append_type (page, column);
      g_string_append_printf (page, " | %s |\n", column->description);
    }
}

char *
msp_sql_describe_schema (void)
{
  GString *page = g_string_new (introduction);

  append_columns (page, MSP_TABLE_STEPS, 0, MSP_SQL_FIRST_OWN_COLUMN);
  g_string_append (page, "\n## profiles\n\nOne device of one rank in one capture. It exists in SQL "
                         "only, and has no `id`: join on `profile`.\n");
  append_columns (page, MSP_SQL_PROFILES, MSP_SQL_N_PROFILE_COLUMNS,
                  msp_sql_column_count (MSP_SQL_PROFILES));
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    {
      const MspTableSchema *schema = msp_table_schema (table);

      g_string_append_printf (page, "\n## %s\n\n%s.\n", schema->name, schema->description);
      append_columns (page, table, MSP_SQL_FIRST_OWN_COLUMN, msp_sql_column_count (table));
    }
  return g_string_free (page, FALSE);
}
