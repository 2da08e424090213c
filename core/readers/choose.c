#include "core/readers/choose.h"

#define DEVICE_TOPICS (MSP_TOPIC_DEVICE_TIMELINE | MSP_TOPIC_KERNEL_TABLE)
/* Their files are read whatever the plugins need, so the choice never depends on those. */
#define MAIN_TOPICS (DEVICE_TOPICS | MSP_TOPIC_HOST_TIMELINE)

/* All that one format holds of the profile. */
typedef struct {
  const MspFormat *format;
  MspTopic topics;
  guint main_damage_count;
  int preference_bonus;
} Offer;

static gboolean
holds_data (const MspFragment *fragment)
{
  return fragment->format != NULL && !msp_fragment_is_empty (fragment);
}

static Offer *
find_or_add_offer (GArray *offers, const MspFormat *format)
{
  Offer fresh = { format };

  for (guint i = 0; i < offers->len; i++)
    if (g_array_index (offers, Offer, i).format == format)
      return &g_array_index (offers, Offer, i);
  g_array_append_val (offers, fresh);
  return &g_array_index (offers, Offer, offers->len - 1);
}

static int
merit (const Offer *offer)
{
  int has_kernels = (offer->topics & DEVICE_TOPICS) != 0;
  int has_host = (offer->topics & MSP_TOPIC_HOST_TIMELINE) != 0;

  return has_kernels * 100000 + (has_kernels && offer->main_damage_count == 0) * 10000
         + has_host * 2000 + __builtin_popcount (offer->topics & DEVICE_TOPICS) * 1000
         + offer->format->preference + offer->preference_bonus;
}

static int
compare_offers (gconstpointer left, gconstpointer right)
{
  return merit (right) - merit (left);
}

static GArray *
rank_offers (const GPtrArray *fragments)
{
  GArray *offers = g_array_new (FALSE, FALSE, sizeof (Offer));

  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *fragment = fragments->pdata[i];

      if (!holds_data (fragment))
        continue;

      Offer *offer = find_or_add_offer (offers, fragment->format);
      offer->topics |= fragment->topics;
      offer->preference_bonus = MAX (offer->preference_bonus, fragment->preference_bonus);
      if (fragment->topics & MAIN_TOPICS)
        offer->main_damage_count += fragment->damage_count;
    }
  g_array_sort (offers, compare_offers);
  return offers;
}

/* Timelines first: they are the largest, and the tables are joined onto them. */
static int
compare_join_order (gconstpointer left, gconstpointer right)
{
  const MspFragment *a = *(MspFragment *const *)left;
  const MspFragment *b = *(MspFragment *const *)right;

  return __builtin_ffs ((int)a->topics) - __builtin_ffs ((int)b->topics);
}

static void
take_offer (GPtrArray *chosen, const GPtrArray *fragments, const Offer *offer, MspTopic covered)
{
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();

  for (guint i = 0; i < fragments->len; i++)
    {
      MspFragment *fragment = fragments->pdata[i];

      if (fragment->format == offer->format && holds_data (fragment)
          && (fragment->topics & covered) == 0)
        g_ptr_array_add (taken, fragment);
    }
  g_ptr_array_sort (taken, compare_join_order);
  g_ptr_array_extend (chosen, taken, NULL, NULL);
}

/* The topics that @format leaves to a more exact one. */
static MspTopic
ceded_topics (const GPtrArray *fragments, const MspFormat *format)
{
  MspTopic topics = 0;

  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *other = fragments->pdata[i];

      if (other->format != format && holds_data (other) && other->damage_count == 0)
        topics |= other->topics & other->format->exact_topics;
    }
  return topics;
}

GPtrArray *
msp_choose_fragments (const GPtrArray *fragments)
{
  g_autoptr (GArray) offers = rank_offers (fragments);
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < offers->len; i++)
    {
      MspTopic covered = ceded_topics (fragments, g_array_index (offers, Offer, i).format);

      for (guint j = 0; j < chosen->len; j++)
        covered |= ((const MspFragment *)chosen->pdata[j])->topics;
      /* Formats disagree on kernels by microseconds, so those come from one format only. */
      if (covered & DEVICE_TOPICS)
        covered |= DEVICE_TOPICS;
      take_offer (chosen, fragments, &g_array_index (offers, Offer, i), covered);
    }
  return chosen;
}
