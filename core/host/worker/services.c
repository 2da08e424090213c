#include "core/base/huge-pages.h"
#include "core/host/worker/call.h"
#include "core/host/worker/link.h"

#include <stdio.h>
#include <stdlib.h>

#define PROGRESS_INTERVAL_US 100000

static void *
resize (MspRun *run, void *memory, size_t size_bytes)
{
  MspCall *call = msp_call_of (run);
  gpointer old_size = NULL;

  if (memory != NULL && !g_hash_table_steal_extended (call->allocations, memory, NULL, &old_size))
    msp_misuse ("resize: the memory is not from resize () in this call, or was freed");
  call->allocated_bytes -= GPOINTER_TO_SIZE (old_size);
  if (size_bytes == 0)
    {
      free (memory);
      return NULL;
    }

  void *resized = size_bytes <= call->memory_limit_bytes - call->allocated_bytes
                      ? realloc (memory, size_bytes)
                      : NULL;

  if (resized == NULL)
    {
      msp_link_send (MSP_MESSAGE_OUT_OF_MEMORY, NULL);
      msp_link_end ();
    }
  msp_huge_advise (resized, size_bytes);
  call->allocated_bytes += size_bytes;
  g_hash_table_insert (call->allocations, resized, GSIZE_TO_POINTER (size_bytes));
  return resized;
}

static MspValue *value_new (const char *key, GVariant *source);

static void
fill_items (MspValue *value, GVariant *source)
{
  value->n_items = (guint32)g_variant_n_children (source);

  const MspValue **items = g_new0 (const MspValue *, value->n_items + 1);

  for (guint32 i = 0; i < value->n_items; i++)
    {
      g_autoptr (GVariant) child = NULL;
      const char *key = NULL;

      if (value->kind == MSP_VALUE_MAP)
        g_variant_get_child (source, i, "{&sv}", &key, &child);
      else
        g_variant_get_child (source, i, "v", &child);
      items[i] = value_new (key, child);
    }
  value->items = items;
}

/* It points into the session's configuration, and like that it lives until the session ends. */
static MspValue *
value_new (const char *key, GVariant *source)
{
  MspValue *value = g_new (MspValue, 1);

  *value = (MspValue){ sizeof *value, MSP_VALUE_NULL, key };
  if (g_variant_is_of_type (source, G_VARIANT_TYPE_BOOLEAN))
    {
      value->kind = MSP_VALUE_BOOL;
      value->number = g_variant_get_boolean (source);
    }
  else if (g_variant_is_of_type (source, G_VARIANT_TYPE_DOUBLE))
    {
      value->kind = MSP_VALUE_NUMBER;
      value->number = g_variant_get_double (source);
    }
  else if (g_variant_is_of_type (source, G_VARIANT_TYPE_STRING))
    {
      value->kind = MSP_VALUE_TEXT;
      value->text = g_variant_get_string (source, NULL);
    }
  else if (g_variant_is_of_type (source, G_VARIANT_TYPE_ARRAY))
    {
      value->kind =
          g_variant_is_of_type (source, G_VARIANT_TYPE_VARDICT) ? MSP_VALUE_MAP : MSP_VALUE_LIST;
      fill_items (value, source);
    }
  return value;
}

void
msp_services_free_value (gpointer value)
{
  MspValue *self = value;

  for (guint32 i = 0; i < self->n_items; i++)
    msp_services_free_value ((gpointer)self->items[i]);
  g_free ((gpointer)self->items);
  g_free (self);
}

static const MspValue *
config (MspRun *run, const char *section)
{
  static const MspValue empty_map = { sizeof empty_map, MSP_VALUE_MAP };
  MspSession *session = msp_call_of (run)->session;
  const char *name = section != NULL ? section : session->analyzer.name;
  MspValue *value = g_hash_table_lookup (session->sections, name);

  if (value != NULL)
    return value;

  g_autoptr (GVariant) source =
      g_variant_lookup_value (session->config, name, G_VARIANT_TYPE_VARDICT);

  if (source == NULL)
    return &empty_map;
  value = value_new (NULL, source);
  g_hash_table_insert (session->sections, g_strdup (name), value);
  return value;
}

static const char *
text (MspRun *run, const char *id, const MspField *fields, uint32_t n_fields)
{
  MspCall *call = msp_call_of (run);
  MspSession *session = call->session;

  msp_check_fields (fields, n_fields, "text");
  if (session->catalogue == NULL)
    session->catalogue = msp_catalogue_new_packed (session->language, session->texts);

  char *filled =
      id != NULL ? msp_catalogue_format (session->catalogue, id, fields, n_fields) : NULL;

  if (filled != NULL)
    g_ptr_array_add (call->filled_texts, filled);
  return filled;
}

/* The host decides where stderr leads. */
static void
log_message (MspRun *run, const char *message)
{
  (void)fprintf (stderr, "%s: %s\n", msp_call_of (run)->session->analyzer.name,
                 message != NULL ? message : "");
}

static void
progress (MspRun *run, uint64_t done, uint64_t total)
{
  MspCall *call = msp_call_of (run);
  gint64 now_us = g_get_monotonic_time ();

  if (total == 0 || now_us < call->next_progress_us)
    return;
  call->next_progress_us = now_us + PROGRESS_INTERVAL_US;
  msp_link_send (MSP_MESSAGE_PROGRESS, g_variant_new_double ((double)done / (double)total));
}

void
msp_services_install (MspHost *host)
{
  host->resize = resize;
  host->config = config;
  host->text = text;
  host->log = log_message;
  host->progress = progress;
}

void
msp_services_begin (MspCall *call)
{
  call->allocations = g_hash_table_new_full (NULL, NULL, free, NULL);
  call->filled_texts = g_ptr_array_new_with_free_func (g_free);
}

void
msp_services_end (MspCall *call)
{
  g_hash_table_unref (call->allocations);
  g_ptr_array_unref (call->filled_texts);
}
