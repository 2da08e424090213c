#include "records.h"

#include "amounts.h"

#include <msprof/lib/text.h>
#include <stdio.h>

typedef struct {
  uint32_t group;
  int32_t step;
  MspTextId name;
} NameKey;

/* Counts how often each name has come up in each step and group. */
typedef struct {
  MspIndex keys;
  MSP_VEC (size_t) counts;
} NameCounter;

typedef struct {
  const Transfer *total;
  int64_t size_bytes;
} PacketKey;

typedef struct {
  MspRun *run;
  Records records;
  MspIndex record_keys;
  MSP_VEC (Packet *) packets;
  MspIndex packet_keys;
} Totals;

StepName
name_step (int32_t step)
{
  StepName name = { "step" };

  if (step != MSP_NULL_I32)
    snprintf (name.text, sizeof name.text, "step%d", step);
  return name;
}

double
share_beside_transit (const Record *record, int64_t part_ns)
{
  return to_four_places (quotient (part_ns, add_known (part_ns, record->transit_ns)));
}

/* For each row of `collectives`, the first of its transfers. */
static Transfer **
chain_transfers (MspRun *run, const MspProfile *profile, int32_t n_collectives)
{
  MspTransferView rows = msp_view_transfers (run, profile);
  MspPacketView packet_rows = msp_view_packets (run, profile);
  Transfer **firsts = MSP_NEW (run, Transfer *, (size_t)n_collectives);
  Transfer *transfers = MSP_NEW (run, Transfer, (size_t)rows.count);
  Packet *packets = MSP_NEW (run, Packet, (size_t)packet_rows.count);

  for (int32_t i = rows.count - 1; i >= 0; i--)
    if (rows.collective[i] != MSP_NO_ROW)
      {
        transfers[i] = (Transfer){ msp_string (rows.strings, rows.transport[i]),
                                   rows.size_bytes[i],
                                   rows.transit_ns[i],
                                   rows.bandwidth_gbps[i],
                                   rows.large_packet_ratio[i],
                                   .next = firsts[rows.collective[i]] };
        firsts[rows.collective[i]] = &transfers[i];
      }
  for (int32_t i = packet_rows.count - 1; i >= 0; i--)
    if (packet_rows.transfer[i] != MSP_NO_ROW && packet_rows.packet_count[i] > 0)
      {
        Transfer *transfer = &transfers[packet_rows.transfer[i]];

        packets[i] = (Packet){ packet_rows.size_bytes[i], packet_rows.packet_count[i],
                               packet_rows.transit_ns[i], transfer->packets };
        transfer->packets = &packets[i];
      }
  return firsts;
}

/* How often it came up before. */
static size_t
count_name (MspRun *run, NameCounter *counter, const Record *record, MspTextId name)
{
  NameKey key = { (uint32_t)record->group, record->step, name };
  size_t number = msp_index_add (run, &counter->keys, &key, sizeof key);

  if (number == counter->counts.count)
    MSP_PUSH (run, &counter->counts, 0);
  return counter->counts.items[number]++;
}

static Record
read_record (const Usage *usage, const User *user, const MspCollectiveView *rows, int32_t row)
{
  bool is_recorded = rows->recorded_elapsed_ns[row] != MSP_NULL_I64;

  return (Record){
    .user = user,
    .group = group_of (usage, user, rows->comm_group[row]),
    .step = rows->step[row],
    .name = msp_string (rows->strings, rows->name[row]),
    .start_ns = is_recorded ? rows->recorded_start_ns[row] : rows->start_ns[row],
    .elapsed_ns = is_recorded ? rows->recorded_elapsed_ns[row] : rows->dur_ns[row],
    .transit_ns = rows->recorded_transit_ns[row],
    .wait_ns = rows->recorded_wait_ns[row],
    .sync_ns = rows->recorded_sync_ns[row],
    .idle_ns = rows->recorded_idle_ns[row],
  };
}

static void
add_packet_to_total (Totals *totals, Transfer *total, const Packet *packet)
{
  PacketKey key = { total, packet->size_bytes };
  size_t number = msp_index_add (totals->run, &totals->packet_keys, &key, sizeof key);

  if (number == totals->packets.count)
    {
      Packet *fresh = MSP_NEW (totals->run, Packet, 1);

      *fresh = (Packet){ packet->size_bytes, 0, MSP_NULL_I64, total->packets };
      total->packets = fresh;
      MSP_PUSH (totals->run, &totals->packets, fresh);
    }

  Packet *sum = totals->packets.items[number];

  sum->count = add_known (sum->count, packet->count);
  sum->transit_ns = add_known (sum->transit_ns, packet->transit_ns);
}

static void
add_transfer_to_total (Totals *totals, Record *total, const Transfer *transfer)
{
  Transfer **place = &total->transfers;

  while (*place != NULL && !msp_equals ((*place)->transport, transfer->transport))
    place = &(*place)->next;
  if (*place == NULL)
    {
      *place = MSP_NEW (totals->run, Transfer, 1);
      **place = (Transfer){ transfer->transport, MSP_NULL_I64, MSP_NULL_I64 };
    }

  Transfer *sum = *place;

  sum->size_bytes = add_known (sum->size_bytes, transfer->size_bytes);
  sum->transit_ns = add_known (sum->transit_ns, transfer->transit_ns);
  sum->bandwidth_gbps = to_four_places (quotient (sum->size_bytes, sum->transit_ns));
  for (const Packet *packet = transfer->packets; packet != NULL; packet = packet->next)
    add_packet_to_total (totals, sum, packet);
}

static void
add_to_total (Totals *totals, const Record *record)
{
  NameKey key = { (uint32_t)record->group, record->step, MSP_NULL_TEXT };
  size_t number = msp_index_add (totals->run, &totals->record_keys, &key, sizeof key);

  if (number == totals->records.count)
    MSP_PUSH (totals->run, &totals->records,
              (Record){ record->user, record->group, record->step, true, TOTAL_NAME, MSP_NULL_I64,
                        MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64 });

  Record *total = &totals->records.items[number];

  total->elapsed_ns = add_known (total->elapsed_ns, record->elapsed_ns);
  total->transit_ns = add_known (total->transit_ns, record->transit_ns);
  total->wait_ns = add_known (total->wait_ns, record->wait_ns);
  total->sync_ns = add_known (total->sync_ns, record->sync_ns);
  total->idle_ns = add_known (total->idle_ns, record->idle_ns);
  for (const Transfer *transfer = record->transfers; transfer != NULL; transfer = transfer->next)
    add_transfer_to_total (totals, total, transfer);
}

void
gather_records (const Usage *usage, const User *user, bool needs_unique_names, Records *records)
{
  MspRun *run = usage->run;
  MspCollectiveView rows = msp_view_collectives (run, user->profile);
  Transfer **transfers = chain_transfers (run, user->profile, rows.count);
  bool is_named = msp_equals (user->profile->platform, "ascend");
  NameCounter names = { 0 };
  Totals totals = { run };

  for (int32_t i = 0; i < rows.count; i++)
    {
      if (!is_listed (user, &rows, i))
        continue;

      Record record = read_record (usage, user, &rows, i);
      size_t earlier =
          !is_named || needs_unique_names
              ? count_name (run, &names, &record, is_named ? rows.name[i] : rows.type[i])
              : 0;

      if (!is_named)
        record.name = msp_format (run, "%s_%zu", msp_string (rows.strings, rows.type[i]), earlier);
      else if (earlier > 0)
        record.name = msp_format (run, "%s#%zu", record.name, earlier + 1);
      record.transfers = transfers[i];
      add_to_total (&totals, &record);
      MSP_PUSH (run, records, record);
    }
  for (size_t i = 0; i < totals.records.count; i++)
    MSP_PUSH (run, records, totals.records.items[i]);
  msp_index_clear (run, &names.keys);
  msp_free (run, names.counts.items);
  msp_index_clear (run, &totals.record_keys);
  msp_index_clear (run, &totals.packet_keys);
  msp_free (run, totals.packets.items);
  msp_free (run, totals.records.items);
  msp_free (run, transfers);
}
