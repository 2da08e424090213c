#include "text-files.h"

#include "amounts.h"
#include "json-writer.h"
#include "matrix.h"
#include "records.h"

#include <stdio.h>
#include <string.h>

enum {
  US_PLACES = 3,
  MS_PLACES = 6,
  MB_PLACES = 6,
  KEY_SIZE = 32,
};

/* The levels above a record or a link. MindStudio Insight goes by their depth. */
enum {
  LEVEL_RANK_SET,
  LEVEL_STEP,
  LEVEL_OPERATION,
  N_LEVELS,
};

typedef struct {
  size_t rank_set; /* groups with the same users share it */
  int32_t step;
  size_t group;
  bool is_total;
  const char *name;
  int32_t number; /* in the order first seen */
} Heading;

/* A file whose items are nested under their headings. */
typedef struct {
  const Usage *usage;
  JsonWriter json;
  MspIndex rank_sets;
  size_t *rank_set_of_group;
  const char **rank_set_name_of_group;
  MspIndex names;
  MspIndex heading_keys;
  MSP_VEC (Heading) headings;
  MSP_VEC (int32_t) heading_of_item; /* for each record or link */
} Nest;

static void
export_json (const JsonWriter *json, const char *path)
{
  json->run->host->add_export (json->run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_BYTES, path,
                                                        .bytes = json->buffer.text,
                                                        .n_bytes = json->buffer.length });
  msp_free (json->run, json->buffer.text);
}

static void
put_ranks (JsonWriter *json, const char *key, const RankSet *ranks)
{
  json_open (json, key, '[');
  for (size_t i = 0; i < ranks->count; i++)
    json_put_scaled (json, NULL, ranks->items[i], 0);
  json_close (json, ']');
}

static void
put_group_info (JsonWriter *json, const UsedGroup *group, int scope)
{
  json_open (json, NULL, '{');
  json_put_text (json, "type", scope_name (scope));
  put_ranks (json, "rank_set", listed_ranks (group, scope));
  json_put_text (json, "group_name", group->hash);
  json_put_text (json, "group_id", group->name);
  json_put_text (json, "pg_name", group->role);
  json_close (json, '}');
}

void
export_group_json (const Usage *usage, const char *path)
{
  JsonWriter json = { usage->run };
  const UsedGroup *groups = usage->groups.items;

  json_open (&json, NULL, '{');
  for (int scope = MSP_SCOPE_COLLECTIVE; scope <= MSP_SCOPE_P2P; scope++)
    {
      json_open (&json, scope_name (scope), '[');
      for (size_t i = 0; i < usage->groups.count; i++)
        if (groups[i].users_by_scope[scope].count > 0)
          put_ranks (&json, NULL, &groups[i].users_by_scope[scope]);
      json_close (&json, ']');
    }
  json_open (&json, "comm_group_parallel_info", '[');
  for (int scope = MSP_SCOPE_COLLECTIVE; scope <= MSP_SCOPE_P2P; scope++)
    for (size_t i = 0; i < usage->groups.count; i++)
      if (groups[i].users_by_scope[scope].count > 0)
        put_group_info (&json, &groups[i], scope);
  json_close (&json, ']');
  json_close (&json, '}');
  export_json (&json, path);
}

static Nest
start_nest (const Usage *usage)
{
  MspRun *run = usage->run;
  Nest self = { usage, { run } };

  self.rank_set_of_group = MSP_NEW (run, size_t, usage->groups.count);
  self.rank_set_name_of_group = MSP_NEW (run, const char *, usage->groups.count);
  for (size_t i = 0; i < usage->groups.count; i++)
    {
      const RankSet *users = &usage->groups.items[i].users;
      const char *name = msp_format (run, "(%s%s)", rank_set_join (run, users, ", "),
                                     users->count == 1 ? "," : "");

      self.rank_set_name_of_group[i] = name;
      self.rank_set_of_group[i] = msp_index_add_text (run, &self.rank_sets, name);
    }
  return self;
}

static void
file_next_item (Nest *self, size_t group, int32_t step, bool is_total, const char *name)
{
  MspRun *run = self->usage->run;
  const int32_t key[] = { (int32_t)group, step, is_total,
                          (int32_t)msp_index_add_text (run, &self->names, name) };
  int32_t number = (int32_t)msp_index_add (run, &self->heading_keys, key, sizeof key);

  if ((size_t)number == self->headings.count)
    MSP_PUSH (run, &self->headings,
              (Heading){ self->rank_set_of_group[group], step, group, is_total, name, number });
  MSP_PUSH (run, &self->heading_of_item, number);
}

static int
compare_headings (const void *left, const void *right)
{
  const Heading *a = left;
  const Heading *b = right;

  if (a->rank_set != b->rank_set)
    return MSP_COMPARE (a->rank_set, b->rank_set);
  if (a->step != b->step)
    return MSP_COMPARE (a->step, b->step);
  if (a->is_total != b->is_total)
    return MSP_COMPARE (a->is_total, b->is_total);
  return a->group != b->group ? MSP_COMPARE (a->group, b->group) : strcmp (a->name, b->name);
}

static int
count_shared_levels (const Heading *a, const Heading *b)
{
  if (a->rank_set != b->rank_set)
    return LEVEL_RANK_SET;
  return a->step != b->step ? LEVEL_STEP : LEVEL_OPERATION;
}

static void
open_levels (Nest *self, const Heading *heading, int first_level)
{
  if (first_level <= LEVEL_RANK_SET)
    json_open (&self->json, self->rank_set_name_of_group[heading->group], '{');
  if (first_level <= LEVEL_STEP)
    json_open (&self->json, name_step (heading->step).text, '{');

  char *key = msp_format (self->usage->run, "%s@%s", heading->name,
                          self->usage->groups.items[heading->group].hash);

  json_open (&self->json, key, '{');
  msp_free (self->usage->run, key);
}

/* Frees @items before the host copies the file: each can take hundreds of megabytes. */
static void
export_nest (Nest *self, void (*put_item) (JsonWriter *json, const void *items, size_t item),
             void *items, const char *path)
{
  MspRun *run = self->usage->run;
  Heading *headings = self->headings.items;
  size_t count = self->headings.count;
  int depth = 0;

  if (count == 0)
    return;

  MspRowLists lists = msp_list_rows (run, self->heading_of_item.items,
                                     (int32_t)self->heading_of_item.count, (int32_t)count);

  msp_free (run, self->heading_of_item.items);
  msp_sort (run, headings, count, sizeof *headings, compare_headings);
  json_open (&self->json, NULL, '{');
  for (size_t i = 0; i < count; i++)
    {
      open_levels (self, &headings[i], depth);
      MSP_FOREACH_ROW (item, lists, headings[i].number)
        put_item (&self->json, items, (size_t)item);
      depth = i + 1 < count ? count_shared_levels (&headings[i], &headings[i + 1]) : 0;
      for (int level = N_LEVELS; level > depth; level--)
        json_close (&self->json, '}');
    }
  json_close (&self->json, '}');
  msp_free (run, items);
  export_json (&self->json, path);
}

static void
put_times (JsonWriter *json, const Record *record)
{
  json_open (json, "Communication Time Info", '{');
  if (!record->is_total)
    json_put_scaled (json, "Start Timestamp(us)", record->start_ns, US_PLACES);
  json_put_scaled (json, "Elapse Time(ms)", record->elapsed_ns, MS_PLACES);
  json_put_scaled (json, "Transit Time(ms)", record->transit_ns, MS_PLACES);
  json_put_scaled (json, "Wait Time(ms)", record->wait_ns, MS_PLACES);
  json_put_scaled (json, "Synchronization Time(ms)", record->sync_ns, MS_PLACES);
  json_put_scaled (json, "Idle Time(ms)", record->idle_ns, MS_PLACES);
  json_put_real (json, "Wait Time Ratio", share_beside_transit (record, record->wait_ns));
  json_put_real (json, "Synchronization Time Ratio",
                 share_beside_transit (record, record->sync_ns));
  json_close (json, '}');
}

/* The key is the size in megabytes as the profiler spells it: `4e-06`, `0.0008`, `2.0`. */
static void
put_packet (JsonWriter *json, const Packet *packet)
{
  char key[KEY_SIZE];

  snprintf (key, sizeof key, packet->size_bytes % 1000000 == 0 ? "%.1f" : "%.15g",
            to_real (packet->size_bytes) / 1e6);
  json_open (json, key, '[');
  json_put_scaled (json, NULL, packet->count, 0);
  json_put_scaled (json, NULL, packet->transit_ns, MS_PLACES);
  json_close (json, ']');
}

static void
put_transfer (JsonWriter *json, const Transfer *transfer, bool is_total)
{
  json_open (json, transfer->transport, '{');
  json_put_scaled (json, "Transit Size(MB)", transfer->size_bytes, MB_PLACES);
  json_put_scaled (json, "Transit Time(ms)", transfer->transit_ns, MS_PLACES);
  json_put_real (json, "Bandwidth(GB/s)", transfer->bandwidth_gbps);
  if (!is_total)
    json_put_real (json, "Large Packet Ratio", transfer->large_packet_ratio);
  json_open (json, "Size Distribution", '{');
  for (const Packet *packet = transfer->packets; packet != NULL; packet = packet->next)
    put_packet (json, packet);
  json_close (json, '}');
  json_close (json, '}');
}

static bool
has_transfer (const Record *record, const char *transport)
{
  for (const Transfer *transfer = record->transfers; transfer != NULL; transfer = transfer->next)
    if (msp_equals (transfer->transport, transport))
      return true;
  return false;
}

/* The profiler's file also lists the transports that moved nothing. */
static void
put_transfers (JsonWriter *json, const Record *record)
{
  static const char *const transports[] = { "RDMA", "HCCS", "PCIE", "SDMA", "SIO" };
  const char *listed = record->user->listed_transports;

  json_open (json, "Communication Bandwidth Info", '{');
  for (const Transfer *transfer = record->transfers; transfer != NULL; transfer = transfer->next)
    put_transfer (json, transfer, record->is_total);
  for (size_t i = 0; listed != NULL && i < MSP_N_ELEMENTS (transports); i++)
    if (strstr (listed, transports[i]) != NULL && !has_transfer (record, transports[i]))
      put_transfer (json, &(Transfer){ transports[i] }, record->is_total);
  json_close (json, '}');
}

static void
put_record (JsonWriter *json, const void *items, size_t item)
{
  const Record *record = (const Record *)items + item;
  char key[KEY_SIZE];

  snprintf (key, sizeof key, "%d", record->user->rank);
  json_open (json, key, '{');
  put_times (json, record);
  put_transfers (json, record);
  json_close (json, '}');
}

void
export_communication_json (const Usage *usage, const char *path)
{
  Nest nest = start_nest (usage);
  Records records = { 0 };

  for (size_t i = 0; i < usage->users.count; i++)
    gather_records (usage, &usage->users.items[i], true, &records);
  for (size_t i = 0; i < records.count; i++)
    file_next_item (&nest, records.items[i].group, records.items[i].step, records.items[i].is_total,
                    records.items[i].name);
  export_nest (&nest, put_record, records.items, path);
}

static void
put_link (JsonWriter *json, const void *items, size_t item)
{
  const MatrixEntry *entry = (const MatrixEntry *)items + item;
  char key[KEY_SIZE];

  snprintf (key, sizeof key, "%d-%d", entry->src_rank, entry->dst_rank);
  json_open (json, key, '{');
  json_put_text (json, "Transport Type", entry->transport);
  json_put_scaled (json, "Transit Time(ms)", entry->transit_ns, MS_PLACES);
  json_put_scaled (json, "Transit Size(MB)", entry->size_bytes, MB_PLACES);
  json_put_text (json, "Op Name", entry->op_name);
  json_put_real (json, "Bandwidth(GB/s)", quotient (entry->size_bytes, entry->transit_ns));
  json_close (json, '}');
}

void
export_matrix_json (const Usage *usage, const char *path)
{
  Nest nest = start_nest (usage);
  Matrix matrix = gather_matrix (usage, FORM_TEXT);

  for (size_t i = 0; i < matrix.count; i++)
    file_next_item (&nest, matrix.items[i].group, matrix.items[i].step, matrix.items[i].is_total,
                    matrix.items[i].name);
  export_nest (&nest, put_link, matrix.items, path);
}
