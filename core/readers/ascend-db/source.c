#include "core/readers/ascend-db/source.h"

/* Well above any machine's, and a bound on how often the host's events are copied. */
enum {
  MAX_DEVICE_ID = 255
};

void
msp_db_part_free (gpointer part)
{
  for (int style = 0; style < MSP_DB_N_STYLES; style++)
    g_free (((MspDbPart *)part)->texts[style]);
  g_free (part);
}

static gint32
device_of (gint64 device_id)
{
  return device_id >= 0 && device_id <= MAX_DEVICE_ID ? (gint32)device_id : MSP_NULL_I32;
}

void
msp_db_note_device (MspDbSource *self, gint64 device_id)
{
  gint32 device = device_of (device_id);
  guint place = 0;

  while (place < self->devices->len && g_array_index (self->devices, gint32, place) < device)
    place++;
  if (device != MSP_NULL_I32
      && (place == self->devices->len || g_array_index (self->devices, gint32, place) != device))
    g_array_insert_val (self->devices, place, device);
}

/* Of the tasks only the first: the pass over them notes any other device. */
static void
list_first_devices (MspDbSource *self)
{
  g_auto (MspScan) operations = MSP_SCAN (self->database, "COMMUNICATION_OP", "deviceId");
  g_auto (MspScan) tasks = MSP_SCAN (self->database, "TASK", "deviceId");

  while (msp_scan_next (&operations))
    msp_db_note_device (self, msp_scan_integer (&operations, 0));
  while (self->devices->len == 0 && msp_scan_next (&tasks))
    msp_db_note_device (self, msp_scan_integer (&tasks, 0));
  if (self->devices->len == 0)
    g_array_append_vals (self->devices, &(gint32){ MSP_NULL_I32 }, 1);
}

void
msp_db_source_init (MspDbSource *self, MspReading *reading, MspDatabase *database)
{
  *self = (MspDbSource){
    .reading = reading,
    .database = database,
    .strings = msp_names_read (database, "STRING_IDS", "id", "value"),
    .parts = g_ptr_array_new_with_free_func (msp_db_part_free),
    .ops_by_connection = msp_row_map_new (),
    .devices = g_array_new (FALSE, FALSE, sizeof (gint32)),
  };
  list_first_devices (self);
}

void
msp_db_source_clear (MspDbSource *self)
{
  g_ptr_array_unref (self->parts);
  g_array_unref (self->devices);
  msp_row_map_free (self->ops_by_connection);
  msp_names_free (self->strings);
}

static MspDbPart *
find_part (const MspDbSource *self, MspTopic topics, gint32 device)
{
  for (guint i = 0; i < self->parts->len; i++)
    {
      MspDbPart *part = self->parts->pdata[i];

      if (part->fragment->topics == topics && part->fragment->device == device)
        return part;
    }
  return NULL;
}

MspDbPart *
msp_db_part (MspDbSource *self, MspTopic topics, gint64 device_id)
{
  MspDbPart *part = find_part (self, topics, device_of (device_id));

  if (part != NULL)
    return part;

  part = g_new0 (MspDbPart, 1);
  part->fragment =
      msp_reading_fragment (self->reading, self->format, topics, device_of (device_id));
  part->draft = part->fragment->draft;
  part->strings = self->strings;
  g_ptr_array_add (self->parts, part);
  return part;
}

MspDbPart *
msp_db_timeline (MspDbSource *self, gint64 device_id)
{
  gint32 device = g_array_index (self->devices, gint32, 0);

  for (guint i = 1; i < self->devices->len; i++)
    if (g_array_index (self->devices, gint32, i) == device_id)
      device = (gint32)device_id;
  return msp_db_part (self, MSP_DB_TIMELINE_TOPICS, device);
}

/* Some versions prefix these two names, which the model does not. Exports put the prefix back. */
static void
note_spellings (MspDraft *draft, MspSlice kinds)
{
  if (g_strstr_len (kinds.data, (gssize)kinds.length, "FORMAT_ND") != NULL)
    msp_draft_set_metadata (draft, "spelling.ND", "FORMAT_ND");
  if (g_strstr_len (kinds.data, (gssize)kinds.length, "DT_BF16") != NULL)
    msp_draft_set_metadata (draft, "spelling.BF16", "DT_BF16");
}

static MspTextId
restyle (MspDraft *draft, MspSlice text, MspDbStyle style)
{
  if (style == MSP_DB_SHAPES)
    return msp_ascend_shapes (draft, text);
  if (style == MSP_DB_TENSOR_KINDS)
    {
      note_spellings (draft, text);
      return msp_ascend_tensor_kinds (draft, text);
    }
  return style == MSP_DB_LIST ? msp_ascend_list (draft, text, ';') : msp_ascend_text (draft, text);
}

MspTextId
msp_db_text (MspDbPart *part, gint64 string_id, MspDbStyle style)
{
  gint32 number = msp_names_find (part->strings, string_id);
  char stand_in[24];

  if (number == MSP_NO_ROW)
    {
      if (style != MSP_DB_NAME || string_id == MSP_NULL_I64)
        return MSP_NULL_TEXT;
      g_snprintf (stand_in, sizeof stand_in, "#%" G_GINT64_FORMAT, string_id);
      return msp_draft_intern (part->draft, stand_in);
    }

  if (part->texts[style] == NULL)
    part->texts[style] = g_new0 (MspTextId, msp_names_count (part->strings));
  if (part->texts[style][number] == 0)
    part->texts[style][number] =
        restyle (part->draft, msp_names_at (part->strings, number), style) + 1;
  return part->texts[style][number] - 1;
}

MspNames *
msp_db_read_enum (const MspDbSource *self, const char *table)
{
  return msp_names_read (self->database, table, "id", "name");
}

MspSlice
msp_db_enum_word (const MspDbSource *self, const MspNames *words, gint64 id)
{
  return msp_names_get (msp_names_count (words) > 0 ? words : self->strings, id);
}
