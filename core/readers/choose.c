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

static gboolean
is_superseded (const MspFragment *fragment, const GPtrArray *fragments)
{
  for (guint i = 0; i < fragments->len && fragment->standing != MSP_STANDING_ORIGINAL; i++)
    {
      const MspFragment *other = fragments->pdata[i];

      if (other->standing < fragment->standing && other->format == fragment->format
          && (other->topics & fragment->topics) != 0 && holds_data (other))
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_kernels (const GPtrArray *chosen)
{
  for (guint i = 0; i < chosen->len; i++)
    if (((const MspFragment *)chosen->pdata[i])->topics & DEVICE_TOPICS)
      return TRUE;
  return FALSE;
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
  int has_work = (offer->topics & DEVICE_TOPICS) != 0;
  int has_host = (offer->topics & MSP_TOPIC_HOST_TIMELINE) != 0;

  return has_work * 100000 + (has_work && offer->main_damage_count == 0) * 10000 + has_host * 2000
         + __builtin_popcount (offer->topics & DEVICE_TOPICS) * 1000 + offer->format->preference
         + offer->preference_bonus;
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

      if (!holds_data (fragment) || is_superseded (fragment, fragments))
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

  int by_topic = __builtin_ffs ((int)a->topics) - __builtin_ffs ((int)b->topics);

  /* Of two exports the sound one leads, and the other only adds what it lacks. */
  return by_topic != 0 ? by_topic : (a->damage_count > 0) - (b->damage_count > 0);
}

static void
take_offer (GPtrArray *chosen, const GPtrArray *fragments, const Offer *offer, MspTopic covered)
{
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();

  for (guint i = 0; i < fragments->len; i++)
    {
      MspFragment *fragment = fragments->pdata[i];

      if (fragment->format == offer->format && holds_data (fragment)
          && (fragment->topics & covered) == 0 && !is_superseded (fragment, fragments))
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

  /* Counters of kernels are nothing without the kernels. */
  for (guint i = has_kernels (chosen) ? 0 : chosen->len; i > 0; i--)
    if (((const MspFragment *)chosen->pdata[i - 1])->topics
        & (MSP_TOPIC_TASK_COUNTERS | MSP_TOPIC_AICPU_COUNTERS))
      g_ptr_array_remove_index (chosen, i - 1);
  return chosen;
}
