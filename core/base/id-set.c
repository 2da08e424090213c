#include "core/base/id-set.h"

#include "core/base/error.h"

typedef struct {
  gint64 first;
  gint64 last;
} IdRange;

struct MspIdSet {
  GArray *ranges;
};

static gboolean
parse_id (char *text, gint64 *id)
{
  return g_ascii_string_to_signed (g_strstrip (text), 10, 0, G_MAXINT32, id, NULL);
}

static gboolean
parse_range (const char *text, IdRange *range)
{
  g_auto (GStrv) ends = g_strsplit (text, "-", 2);

  return ends[0] != NULL && parse_id (ends[0], &range->first)
         && parse_id (ends[1] != NULL ? ends[1] : ends[0], &range->last)
         && range->first <= range->last;
}

MspIdSet *
msp_id_set_parse (const char *text, GError **error)
{
  g_autoptr (MspIdSet) self = g_new0 (MspIdSet, 1);
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);
  gboolean is_valid = parts[0] != NULL;

  self->ranges = g_array_new (FALSE, FALSE, sizeof (IdRange));
  for (guint i = 0; is_valid && parts[i] != NULL; i++)
    {
      IdRange range = { 0 };

      is_valid = parse_range (parts[i], &range);
      g_array_append_val (self->ranges, range);
    }
  if (!is_valid)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "'%s' is not a list such as 0,2,8-15", text);
      return NULL;
    }
  return g_steal_pointer (&self);
}

void
msp_id_set_free (MspIdSet *self)
{
  g_array_unref (self->ranges);
  g_free (self);
}

gboolean
msp_id_set_contains (const MspIdSet *self, gint32 id)
{
  if (self == NULL)
    return TRUE;

  for (guint i = 0; i < self->ranges->len; i++)
    {
      const IdRange *range = &g_array_index (self->ranges, IdRange, i);

      if (id >= range->first && id <= range->last)
        return TRUE;
    }
  return FALSE;
}

char *
msp_ids_to_text (const gint32 *ids, gsize n_ids)
{
  GString *text = g_string_new (NULL);

  for (gsize first = 0; first < n_ids; first++)
    {
      gsize last = first;

      while (last + 1 < n_ids && ids[last + 1] - 1 == ids[last])
        last++;
      g_string_append_printf (text, "%s%d", text->len > 0 ? "," : "", ids[first]);
      if (last - first >= 2)
        {
          g_string_append_printf (text, "-%d", ids[last]);
          first = last;
        }
    }
  return g_string_free (text, FALSE);
}
