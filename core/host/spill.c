#include "core/host/spill.h"

#include "core/base/temp-file.h"
#include "core/base/write-at.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  /* Messages share mappings, of which a process may have only some tens of thousands. */
  WINDOW_BYTES = 64 << 20,
  MESSAGE_ALIGNMENT = 8,
};

/* A mapped stretch of the file. It lives as long as a message in it. */
typedef struct {
  char *mapping;
  gsize size_bytes;
} Window;

struct MspSpill {
  guint64 room_bytes;
  int descriptor;
  gboolean has_failed;
  Window *window;
  guint64 window_offset;
  gsize used_bytes; /* of the window */
};

static void
window_clear (gpointer data)
{
  const Window *self = data;

  munmap (self->mapping, self->size_bytes);
}

static void
window_unref (gpointer data)
{
  g_atomic_rc_box_release_full (data, window_clear);
}

MspSpill *
msp_spill_new (guint64 allowance_bytes)
{
  MspSpill *self = g_new (MspSpill, 1);

  *self = (MspSpill){ allowance_bytes, -1 };
  return self;
}

void
msp_spill_free (MspSpill *self)
{
  g_clear_pointer (&self->window, window_unref);
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self);
}

static gsize
round_up (gsize size_bytes, gsize unit_bytes)
{
  return (size_bytes + unit_bytes - 1) / unit_bytes * unit_bytes;
}

/* A window reaches past the file's end, but nothing is read there before it is written. */
static gboolean
make_room (MspSpill *self, gsize size_bytes)
{
  if (self->window != NULL && size_bytes <= self->window->size_bytes - self->used_bytes)
    return TRUE;
  if (self->descriptor < 0)
    self->descriptor = msp_temp_file_open ();

  guint64 offset = self->window_offset + round_up (self->used_bytes, WINDOW_BYTES);
  Window window = { .size_bytes = round_up (size_bytes, WINDOW_BYTES) };

  window.mapping =
      mmap (NULL, window.size_bytes, PROT_READ, MAP_SHARED, self->descriptor, (off_t)offset);
  if (window.mapping == MAP_FAILED)
    return FALSE;
  g_clear_pointer (&self->window, window_unref);
  self->window = g_atomic_rc_box_dup (sizeof window, &window);
  self->window_offset = offset;
  self->used_bytes = 0;
  return TRUE;
}

GVariant *
msp_spill_keep (MspSpill *self, GVariant *message)
{
  gsize size_bytes = g_variant_get_size (message);

  if (size_bytes <= self->room_bytes)
    {
      self->room_bytes -= size_bytes;
      return g_variant_ref (message);
    }
  self->has_failed = self->has_failed || !make_room (self, size_bytes)
                     || !msp_write_at (self->descriptor, self->window_offset + self->used_bytes,
                                       g_variant_get_data (message), size_bytes);
  if (self->has_failed)
    return g_variant_ref (message);

  const char *copy = self->window->mapping + self->used_bytes;

  self->used_bytes += round_up (size_bytes, MESSAGE_ALIGNMENT);
  return g_variant_ref_sink (g_variant_new_from_data (g_variant_get_type (message), copy,
                                                      size_bytes, FALSE, window_unref,
                                                      g_atomic_rc_box_acquire (self->window)));
}
