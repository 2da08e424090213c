#include "core/base/diagnostics.h"

struct MspDiagnostics {
  GMutex lock;
  GPtrArray *items;
};

MspField *
msp_fields_copy (const MspField *fields, guint32 n_fields)
{
  MspField *copy = g_new0 (MspField, n_fields);

  for (guint32 i = 0; i < n_fields; i++)
    {
      copy[i].name = g_utf8_make_valid (fields[i].name, -1);
      copy[i].value = fields[i].value;
      if (fields[i].value.type == MSP_TYPE_TEXT)
        copy[i].value.as.text = g_utf8_make_valid (fields[i].value.as.text, -1);
    }
  return copy;
}

void
msp_fields_free (MspField *fields, guint32 n_fields)
{
  for (guint32 i = 0; i < n_fields; i++)
    {
      g_free ((char *)fields[i].name);
      if (fields[i].value.type == MSP_TYPE_TEXT)
        g_free ((char *)fields[i].value.as.text);
    }
  g_free (fields);
}

static void
diagnostic_free (gpointer data)
{
  MspDiagnostic *diagnostic = data;

  g_free (diagnostic->code);
  g_free (diagnostic->file);
  msp_fields_free (diagnostic->fields, diagnostic->n_fields);
  g_free (diagnostic);
}

MspDiagnostics *
msp_diagnostics_new (void)
{
  MspDiagnostics *self = g_new0 (MspDiagnostics, 1);

  g_mutex_init (&self->lock);
  self->items = g_ptr_array_new_with_free_func (diagnostic_free);
  return self;
}

void
msp_diagnostics_free (MspDiagnostics *self)
{
  g_ptr_array_unref (self->items);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
msp_diagnostics_add (MspDiagnostics *self, MspDiagnosticLevel level, const char *code,
                     const char *file, const MspField *fields, guint32 n_fields)
{
  MspDiagnostic *diagnostic = g_new0 (MspDiagnostic, 1);

  diagnostic->level = level;
  diagnostic->code = g_strdup (code);
  diagnostic->file = file != NULL ? g_utf8_make_valid (file, -1) : NULL;
  diagnostic->fields = msp_fields_copy (fields, n_fields);
  diagnostic->n_fields = n_fields;

  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->items, diagnostic);
  g_mutex_unlock (&self->lock);
}

void
msp_diagnostics_take (MspDiagnostics *self, MspDiagnostics *other)
{
  gsize count = 0;

  g_mutex_lock (&other->lock);
  g_autofree gpointer *items = g_ptr_array_steal (other->items, &count);
  g_mutex_unlock (&other->lock);

  g_mutex_lock (&self->lock);
  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (self->items, items[i]);
  g_mutex_unlock (&self->lock);
}

guint
msp_diagnostics_count (MspDiagnostics *self, MspDiagnosticLevel level)
{
  guint count = 0;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->items->len; i++)
    count += ((const MspDiagnostic *)self->items->pdata[i])->level == level;
  g_mutex_unlock (&self->lock);
  return count;
}

static int
compare_diagnostics (gconstpointer left, gconstpointer right)
{
  const MspDiagnostic *a = *(MspDiagnostic *const *)left;
  const MspDiagnostic *b = *(MspDiagnostic *const *)right;
  int by_file = g_strcmp0 (a->file, b->file);

  return by_file != 0 ? by_file : g_strcmp0 (a->code, b->code);
}

const GPtrArray *
msp_diagnostics_list (MspDiagnostics *self)
{
  /* The sort is stable, and one file's diagnostics come from one thread. */
  g_mutex_lock (&self->lock);
  g_ptr_array_sort (self->items, compare_diagnostics);
  g_mutex_unlock (&self->lock);
  return self->items;
}

const MspDiagnostic *
msp_diagnostics_find (MspDiagnostics *self, const char *code)
{
  const GPtrArray *items = msp_diagnostics_list (self);

  for (guint i = 0; i < items->len; i++)
    {
      const MspDiagnostic *diagnostic = items->pdata[i];

      if (g_str_equal (diagnostic->code, code))
        return diagnostic;
    }
  return NULL;
}
