#include "matrix.h"

#include "amounts.h"
#include "records.h"

#include <msprof/lib/emit.h>

typedef struct {
  uint32_t group;
  int32_t step;
  uint32_t name;
  int32_t src_rank;
  int32_t dst_rank;
} EntryKey;

typedef struct {
  const Usage *usage;
  FileForm form;
  Matrix matrix;
  MspIndex entry_keys;
  MspIndex names;
  int64_t n_dropped;
} Builder;

static void
add_entry (Builder *self, MatrixEntry entry)
{
  MspRun *run = self->usage->run;
  EntryKey key = { (uint32_t)entry.group, entry.step,
                   (uint32_t)msp_index_add_text (run, &self->names, entry.name), entry.src_rank,
                   entry.dst_rank };
  size_t number = msp_index_add (run, &self->entry_keys, &key, sizeof key);

  if (number == self->matrix.count)
    {
      MSP_PUSH (run, &self->matrix, entry);
      return;
    }

  MatrixEntry *sum = &self->matrix.items[number];

  sum->size_bytes = add_known (sum->size_bytes, entry.size_bytes);
  sum->transit_ns = add_known (sum->transit_ns, entry.transit_ns);
  if (self->form == FORM_TEXT)
    {
      sum->transport = entry.transport;
      sum->op_name = entry.op_name;
    }
}

static void
add_link (Builder *self, const User *user, const LocalLink *link)
{
  MatrixEntry entry = {
    .group = group_of (self->usage, user, link->group_row),
    .step = link->step,
    .name = link->name,
    .src_rank = recorded_rank_of (self->usage, user, link->group_row, link->src_rank),
    .dst_rank = recorded_rank_of (self->usage, user, link->group_row, link->dst_rank),
    .transport = link->transport,
    .op_name = link->op_name,
    .size_bytes = link->size_bytes,
    .transit_ns = link->transit_ns,
  };

  /* A copy within the chip needs no rank to be placed. */
  if (link->src_rank == link->dst_rank && link->src_rank != MSP_NULL_I32)
    entry.src_rank = entry.dst_rank = user->rank;
  if (entry.src_rank == MSP_NULL_I32 || entry.dst_rank == MSP_NULL_I32)
    {
      self->n_dropped++;
      return;
    }
  add_entry (self, entry);
  if (is_sample_pick (entry.name))
    return;

  entry.is_total = true;
  entry.name = TOTAL_NAME;
  entry.op_name = "";
  add_entry (self, entry);
}

Matrix
gather_matrix (const Usage *usage, FileForm form)
{
  Builder builder = { usage, form };

  for (size_t i = 0; i < usage->users.count; i++)
    {
      const User *user = &usage->users.items[i];
      LocalLinks links = read_links_with_picks (usage->run, user->profile, form);

      for (size_t k = 0; k < links.count; k++)
        add_link (&builder, user, &links.items[k]);
      msp_free (usage->run, links.items);
    }
  msp_index_clear (usage->run, &builder.entry_keys);
  if (builder.n_dropped > 0)
    msp_add_note (usage->run, MSP_NOTE_WARNING, "cluster-files.links-left-out",
                  MSP_FIELDS ({ "count", msp_int (builder.n_dropped) }));
  return builder.matrix;
}
