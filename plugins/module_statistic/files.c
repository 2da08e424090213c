#include "files.h"

#include "partial.h"

#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>
#include <msprof/lib/views.h>

#include <math.h>

#define FOLDER "cluster_analysis_output"

const MspOption export_type_option = {
  sizeof export_type_option, MSP_OPTION_TEXT, "export_type", NULL,
  "Writes msprof-analyze's files: db for its database, text for its workbooks"
};

static const char *
export_type (MspRun *run)
{
  return msp_text_at (msp_settings (run), export_type_option.name);
}

static bool
wants_workbooks (MspRun *run)
{
  return msp_equals (export_type (run), "text");
}

bool
files_are_wanted (MspRun *run)
{
  return export_type (run) != NULL;
}

MspStatus
files_check_option (MspRun *run)
{
  const char *type = export_type (run);

  if (type == NULL || msp_equals (type, "db") || msp_equals (type, "notebook")
      || wants_workbooks (run))
    return MSP_OK;
  return msp_fail (run, "module_statistic.wrong-choice",
                   MSP_FIELDS ({ "option", msp_text (export_type_option.name) },
                               { "choices", msp_text ("db, text") }));
}

/* Of the profiles from @first up to @end, which are one side's. */
static void
number_side (MspRun *run, uint32_t first, uint32_t end, int32_t *ranks)
{
  int32_t last_rank = MSP_NULL_I32;
  int32_t last_device = MSP_NULL_I32;
  bool ranks_differ = true;
  bool devices_differ = end - first > 1;

  for (uint32_t i = first; i < end; i++)
    {
      const MspProfile *profile = run->host->profile (run, i);

      ranks_differ = ranks_differ && profile->rank > last_rank;
      devices_differ = devices_differ && profile->device > last_device;
      last_rank = profile->rank;
      last_device = profile->device;
    }
  for (uint32_t i = first; i < end; i++)
    if (ranks_differ)
      ranks[i] = run->host->profile (run, i)->rank;
    else
      ranks[i] = devices_differ ? run->host->profile (run, i)->device : (int32_t)(i - first);
}

int32_t *
file_ranks (MspRun *run)
{
  uint32_t count = run->host->profile_count (run);
  int32_t *ranks = MSP_NEW (run, int32_t, count);

  for (uint32_t first = 0, end = 0; first < count; first = end)
    {
      while (end < count
             && run->host->profile (run, end)->role == run->host->profile (run, first)->role)
        end++;
      number_side (run, first, end, ranks);
    }
  return ranks;
}

MspTableWriter *
files_new_partial (MspRun *run, const FileLayout *layout)
{
  return msp_add_table (run, layout->table, 0, layout->columns, layout->n_columns);
}

static MspTableWriter *
add_database_table (Files *self, const FileLayout *layout, const char *name)
{
  MspColumnSpec *columns = MSP_NEW (self->run, MspColumnSpec, layout->n_columns);

  for (size_t i = 0; i < layout->n_columns; i++)
    columns[i] = (MspColumnSpec){ layout->columns[i].name, layout->columns[i].type };
  MSP_PUSH (self->run, &self->tables, name);
  return msp_add_table (self->run, name, 0, columns, layout->n_columns);
}

static void
add_export (MspRun *run, MspExportKind kind, const char *path, const char *const *tables)
{
  run->host->add_export (run, &(MspExport){ sizeof (MspExport), kind, path, tables });
}

MspTableWriter *
files_add_rank_table (Files *self, const FileLayout *layout, int32_t rank)
{
  MspRun *run = self->run;
  const char *name = msp_format (run, "%sRank%d", layout->table, rank);

  if (!wants_workbooks (run))
    return add_database_table (self, layout, name);

  MspTableWriter *table =
      msp_add_table (run, name, 0, layout->columns, layout->n_columns - layout->n_database_only);
  add_export (run, MSP_EXPORT_XLSX, msp_format (run, FOLDER "/%s%d.xlsx", layout->workbook, rank),
              (const char *const[]){ name, NULL });
  return table;
}

void
files_add_partials (Files *self, const FileLayout *layout)
{
  MspRun *run = self->run;
  bool is_by_rank = wants_workbooks (run);
  size_t width = layout->n_columns - (is_by_rank ? layout->n_database_only : 0);
  MspCell *cells = MSP_NEW (run, MspCell, width);
  const int32_t *ranks = file_ranks (run);
  MspTableWriter *table = NULL;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      Partial part = partial_open (run, i, layout->table, width);

      if (part.row_count > 0 && is_by_rank)
        table = files_add_rank_table (self, layout, ranks[i]);
      else if (part.row_count > 0 && table == NULL)
        table = add_database_table (self, layout, layout->table);

      for (size_t row = 0; row < part.row_count; row++)
        {
          for (size_t column = 0; column < width; column++)
            cells[column] = column == layout->rank_column ? msp_int (ranks[i])
                                                          : partial_cell (&part, row, column);
          run->host->add_row (table, cells, (uint32_t)width);
        }
    }
}

void
files_finish (Files *self)
{
  if (self->tables.count == 0)
    return;
  MSP_PUSH (self->run, &self->tables, NULL);
  add_export (self->run, MSP_EXPORT_SQLITE, FOLDER "/cluster_analysis.db", self->tables.items);
}

double
rounded (double value, int decimals)
{
  double scale = pow (10, decimals);

  return round (value * scale) / scale;
}
