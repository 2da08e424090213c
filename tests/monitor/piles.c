/* Waiting records come back as they were, from memory and from disk. */
#include "core/live/monitor/pile.h"
#include "tests/monitor/suites.h"

#define ITEM_COUNT 3000

static gint64
draw_number (GRand *random)
{
  static const gint64 edges[] = { MSP_NULL_I64, G_MAXINT64, -1, 0, MSP_FAKE_EPOCH_NS };
  guint64 bits = (guint64)g_rand_int (random) << 32 | g_rand_int (random);

  return bits % 3 == 0 ? (gint64)(bits >> g_rand_int_range (random, 0, 64))
                       : edges[bits % G_N_ELEMENTS (edges)];
}

static MspPiled
draw_item (GRand *random)
{
  static const char letters[] = "Any stretch of this will do for a name, whether short or long.";
  MspPiled item = { .record.kind = g_rand_int (random) % MSP_N_ACTIVITY_KINDS };
  MspMonitorRecord *record = &item.record;
  gint64 *numbers[] = { &record->start_ns, &record->dur_ns,        &record->id,
                        &record->thread,   &record->element_count, &item.launch_ns };
  gint32 *ids[] = { &record->device, &record->stream, &item.step };
  MspSlice *texts[] = { &record->name,  &record->task_type, &record->domain,
                        &record->group, &record->data_type, &record->algorithm };

  item.is_step_mark = (guint8)g_rand_boolean (random);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    *numbers[i] = draw_number (random);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    *ids[i] = (gint32)(draw_number (random) >> 32);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    *texts[i] = (MspSlice){ letters + i, g_rand_boolean (random) ? g_rand_int (random) % 50 : 0 };
  return item;
}

static void
describe (const MspPiled *item, gpointer text)
{
  const MspMonitorRecord *record = &item->record;
  const gint64 numbers[] = { record->kind,    record->start_ns,  record->dur_ns,
                             record->id,      record->thread,    record->element_count,
                             record->device,  record->stream,    item->step,
                             item->launch_ns, item->is_step_mark };
  const MspSlice texts[] = { record->name,  record->task_type, record->domain,
                             record->group, record->data_type, record->algorithm };

  g_string_append_len (text, (const char *)numbers, sizeof numbers);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_string_append_c (g_string_append_len (text, texts[i].data, (gssize)texts[i].length), '|');
}

/* Each third is added after the pile has moved into an empty one. */
static void
test_round_trip (gconstpointer budget_bytes)
{
  MspPileStore *store = msp_pile_store_new (GPOINTER_TO_UINT (budget_bytes));
  MspPile *pile = msp_pile_new (store);
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (GString) added = g_string_new (NULL);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < ITEM_COUNT; i++)
    {
      MspPiled item = draw_item (random);

      if (i % (ITEM_COUNT / 3) == 0)
        {
          g_autoptr (MspPile) old = pile;

          pile = msp_pile_new (store);
          msp_pile_take (pile, old);
        }
      describe (&item, added);
      msp_pile_add (pile, &item);
    }
  msp_pile_foreach (pile, describe, found);
  g_assert_true (msp_pile_store_check (store, NULL));
  g_assert_cmpmem (found->str, found->len, added->str, added->len);
  msp_pile_free (pile);
  msp_pile_store_free (store);
}

void
add_pile_tests (void)
{
  g_test_add_data_func ("/piles/in-memory", GUINT_TO_POINTER (1 << 30), test_round_trip);
  g_test_add_data_func ("/piles/on-disk", GUINT_TO_POINTER (0), test_round_trip);
}
