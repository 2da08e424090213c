#include "core/mpi/fetcher.h"

#include "core/mpi/parts.h"
#include "core/mpi/stop.h"

#define BULKY_TABLES (MSP_TABLE_BIT (MSP_TABLE_KERNELS) | MSP_TABLE_BIT (MSP_TABLE_HOST_EVENTS))

/* A reduce that goes through one table of every profile would wait for each in turn. So once it has
 * opened several in a row, as many again are fetched at once. */
enum {
  LEAST_RUN_LENGTH = 8,
  MOST_AHEAD = 256,
  MOST_AHEAD_BYTES = 64 << 20,
};

/* The first profile from @index on that lacks any of @tables, or the count of profiles. */
static guint
find_lacking (const MspFetcher *self, guint index, MspTableSet tables)
{
  while (index < msp_model_profile_count (self->model)
         && (msp_model_absent_tables (self->model, index) & tables) == 0)
    index++;
  return index;
}

static void
want (MspFetcher *self, GPtrArray *lists, guint index, MspTableSet tables)
{
  MspTableSet absent = msp_model_absent_tables (self->model, index);
  gpointer *list = &lists->pdata[msp_gathering_find_process (
      self->gathering, msp_model_profile (self->model, index))];

  if (*list == NULL)
    *list = g_variant_builder_new (G_VARIANT_TYPE (MSP_MPI_TABLES_WANTED));
  g_variant_builder_add (*list, "(utb)", index, tables, absent == MSP_ALL_TABLES);
  self->n_opened += (tables & BULKY_TABLES) != 0 && (absent & BULKY_TABLES) == BULKY_TABLES;
  msp_model_note_filled (self->model, index, tables);
}

static void
want_ahead (MspFetcher *self, GPtrArray *lists, guint index, MspTableId table)
{
  guint run_length = index == self->next_indexes[table] ? self->run_lengths[table] + 1 : 1;
  guint n_ahead = run_length >= LEAST_RUN_LENGTH ? MIN (run_length, MOST_AHEAD) : 0;
  guint next = find_lacking (self, index, MSP_TABLE_BIT (table));
  guint64 size_bytes = 0;

  for (; n_ahead > 0 && next < msp_model_profile_count (self->model); n_ahead--, run_length++)
    {
      size_bytes += msp_block_row_count (msp_model_outline (self->model, next), table)
                    * msp_table_schema (table)->row_size;
      if (size_bytes > MOST_AHEAD_BYTES)
        break;
      want (self, lists, next, MSP_TABLE_BIT (table));
      next = find_lacking (self, next, MSP_TABLE_BIT (table));
    }
  self->run_lengths[table] = run_length;
  self->next_indexes[table] = next;
}

static void
fetch (guint index, MspTableSet tables, gpointer data)
{
  MspFetcher *self = data;
  MspTeam *team = self->gathering->team;
  g_autoptr (GPtrArray) lists = g_ptr_array_new ();
  GError *error = NULL;

  g_ptr_array_set_size (lists, (int)team->n_processes);
  want (self, lists, index, tables);
  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if (tables == MSP_TABLE_BIT (table))
      want_ahead (self, lists, index, table);

  for (guint i = 0; i < lists->len; i++)
    {
      g_autoptr (GVariantBuilder) list = lists->pdata[i];

      if (list != NULL)
        msp_team_post (team, i, MSP_REQUEST_TABLES, g_variant_builder_end (list));
    }
  for (guint i = 0; i < lists->len; i++)
    if (lists->pdata[i] != NULL)
      {
        g_autoptr (GVariant) parts = msp_team_await (team, i, &error);

        if (parts == NULL || !msp_parts_fill (parts, self->model, &error))
          msp_stop_with_error (error);
        self->fetched_bytes += g_variant_get_size (parts);
      }
}

void
msp_fetcher_init (MspFetcher *self, const MspGathering *gathering, MspModel *model)
{
  *self = (MspFetcher){ gathering, model };
  for (guint i = 0; i < msp_model_profile_count (model); i++)
    self->n_absent += msp_model_absent_tables (model, i) != 0;
  msp_model_set_fetch_func (model, fetch, self);
}
