#include "core/mpi/records.h"

#include "core/base/error.h"
#include "core/base/temp-file.h"
#include "core/base/write-at.h"
#include "core/mpi/requests.h"

#include <unistd.h>

#define KIND_OF_FAULT 0

typedef struct {
  guint32 kind;
  GBytes *body; /* NULL if it is in the file */
  guint64 offset;
  gsize size_bytes;
} Record;

struct MspRecords {
  GHashTable *by_analyzer; /* a GTree from each profile to a GArray of Record */
  guint64 room_bytes;
  int descriptor;
  guint64 file_bytes;
  GBytes *mapping; /* of the file, once all is recorded */
};

MspRecords *
msp_records_new (guint64 memory_budget_bytes)
{
  MspRecords *self = g_new (MspRecords, 1);

  *self = (MspRecords){ g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                               (GDestroyNotify)g_tree_unref),
                        memory_budget_bytes, -1 };
  return self;
}

void
msp_records_free (MspRecords *self)
{
  g_hash_table_unref (self->by_analyzer);
  g_clear_pointer (&self->mapping, g_bytes_unref);
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self);
}

static int
compare_profiles (gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer unused)
{
  return (GPOINTER_TO_UINT (left) > GPOINTER_TO_UINT (right))
         - (GPOINTER_TO_UINT (left) < GPOINTER_TO_UINT (right));
}

static void
record_clear (gpointer record)
{
  g_clear_pointer (&((Record *)record)->body, g_bytes_unref);
}

static GArray *
find_or_add_call (MspRecords *self, const char *analyzer, guint profile)
{
  GTree *calls = g_hash_table_lookup (self->by_analyzer, analyzer);

  if (calls == NULL)
    {
      calls = g_tree_new_full (compare_profiles, NULL, NULL, (GDestroyNotify)g_array_unref);
      g_hash_table_insert (self->by_analyzer, g_strdup (analyzer), calls);
    }

  GArray *call = g_tree_lookup (calls, GUINT_TO_POINTER (profile));

  if (call == NULL)
    {
      call = g_array_new (FALSE, FALSE, sizeof (Record));
      g_array_set_clear_func (call, record_clear);
      g_tree_insert (calls, GUINT_TO_POINTER (profile), call);
    }
  return call;
}

/* If the file cannot be written, the record stays in memory. */
static void
move_to_file (MspRecords *self, Record *record)
{
  const char *data = g_bytes_get_data (record->body, NULL);

  if (self->descriptor < 0)
    self->descriptor = msp_temp_file_open ();
  if (!msp_write_at (self->descriptor, self->file_bytes, data, record->size_bytes))
    return;
  record->offset = self->file_bytes;
  self->file_bytes += record->size_bytes;
  record_clear (record);
}

void
msp_records_add (const char *analyzer, guint profile, const MspEvent *event, gpointer data)
{
  MspRecords *self = data;
  gboolean is_fault = event->fault.id != NULL;

  if (!is_fault && event->kind != MSP_MESSAGE_TABLE && event->kind != MSP_MESSAGE_DONE)
    return;

  g_autoptr (GVariant) body = g_variant_ref_sink (
      is_fault ? g_variant_new ("(s@r@ms)", event->fault.id, msp_wire_cell (event->fault.detail),
                                msp_wire_optional_text (event->fault.backtrace))
               : event->body);
  Record record = { is_fault ? KIND_OF_FAULT : event->kind, g_variant_get_data_as_bytes (body),
                    .size_bytes = g_variant_get_size (body) };

  if (record.size_bytes <= self->room_bytes)
    self->room_bytes -= record.size_bytes;
  else
    move_to_file (self, &record);
  g_array_append_val (find_or_add_call (self, analyzer, profile), record);
}

static GVariant *
describe_call (const MspRecords *self, const GArray *call, guint64 *size_bytes)
{
  GVariantBuilder events;

  g_variant_builder_init (&events, G_VARIANT_TYPE ("a(uay)"));
  for (guint i = 0; i < call->len; i++)
    {
      const Record *record = &g_array_index (call, Record, i);
      g_autoptr (GBytes) body =
          record->body != NULL
              ? g_bytes_ref (record->body)
              : g_bytes_new_from_bytes (self->mapping, record->offset, record->size_bytes);

      g_variant_builder_add (&events, "(u@ay)", record->kind,
                             g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, body, TRUE));
      *size_bytes += record->size_bytes;
    }
  return g_variant_builder_end (&events);
}

static gboolean
map_file (MspRecords *self, GError **error)
{
  if (self->file_bytes == 0 || self->mapping != NULL)
    return TRUE;

  g_autoptr (GError) failure = NULL;
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (self->descriptor, FALSE, &failure);

  if (file == NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_OUTPUT, "%s: %s", msp_temp_dir (), failure->message);
  else
    self->mapping = g_mapped_file_get_bytes (file);
  return file != NULL;
}

GVariant *
msp_records_take (MspRecords *self, const char *analyzer, guint first_profile, guint64 wanted_bytes,
                  GError **error)
{
  GVariantBuilder list;
  GHashTableIter iter;
  gpointer name = NULL;
  gpointer calls = NULL;

  if (!map_file (self, error))
    return NULL;
  g_variant_builder_init (&list, G_VARIANT_TYPE (MSP_MPI_CALLS));
  for (g_hash_table_iter_init (&iter, self->by_analyzer);
       g_hash_table_iter_next (&iter, &name, &calls);)
    for (guint64 size_bytes = 0;
         size_bytes < wanted_bytes && (analyzer == NULL || g_str_equal (analyzer, name));)
      {
        GTreeNode *node = g_tree_lower_bound (calls, GUINT_TO_POINTER (first_profile));

        if (node == NULL)
          break;
        g_variant_builder_add (&list, "(su@*)", name, GPOINTER_TO_UINT (g_tree_node_key (node)),
                               describe_call (self, g_tree_node_value (node), &size_bytes));
        g_tree_remove (calls, g_tree_node_key (node));
      }
  return g_variant_builder_end (&list);
}

MspEvent
msp_records_read_event (GVariant *value)
{
  g_autoptr (GVariant) content = NULL;
  g_autoptr (GVariant) cell = NULL;
  guint32 kind = 0;

  g_variant_get (value, "(u@ay)", &kind, &content);

  /* A copy is aligned for any type, and does not keep the other calls of its batch in memory. */
  g_autoptr (GBytes) bytes =
      g_bytes_new (g_variant_get_data (content), g_variant_get_size (content));
  MspEvent event = { .kind = (MspMessageKind)kind, .body = msp_message_decode (kind, bytes) };

  if (kind != KIND_OF_FAULT)
    return event;
  event.body =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (MSP_MPI_FAULT), bytes, TRUE));
  g_variant_get (event.body, "(&s@rm&s)", &event.fault.id, &cell, &event.fault.backtrace);
  event.fault.detail = msp_wire_read_cell (cell);
  return event;
}
