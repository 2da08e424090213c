#include "core/host/protocol.h"

static const char *const message_types[] = {
  [MSP_MESSAGE_SETUP] = MSP_WIRE_SETUP,
  [MSP_MESSAGE_CALL] = MSP_WIRE_CALL,
  [MSP_MESSAGE_NO_TABLE] = "()",
  /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): the types are joined from parts */
  [MSP_MESSAGE_TABLE] = MSP_WIRE_TABLE,
  [MSP_MESSAGE_STARTED] = "t", /* bytes of address space in use before the plugin is opened */
  [MSP_MESSAGE_ANALYZERS] = "a" MSP_WIRE_ANALYZER,
  [MSP_MESSAGE_FETCH] = MSP_WIRE_FETCH,
  [MSP_MESSAGE_OPEN] = "(ut)",
  [MSP_MESSAGE_PROGRESS] = "d", /* the share of the call that is done */
  [MSP_MESSAGE_DONE] = MSP_WIRE_DONE,
  [MSP_MESSAGE_STACK_FRAME] = MSP_WIRE_STACK_FRAME,
  [MSP_MESSAGE_DECLINED] = "s",
  [MSP_MESSAGE_MISUSED] = "s",
  [MSP_MESSAGE_OUT_OF_MEMORY] = "()",
  [MSP_MESSAGE_WROTE_TO_MODEL] = "()",
};

GVariant *
msp_message_decode (guint64 kind, GBytes *body)
{
  if (kind >= G_N_ELEMENTS (message_types) || message_types[kind] == NULL)
    return NULL;
  return g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (message_types[kind]), body, FALSE));
}

GVariant *
msp_wire_text (const char *text)
{
  return g_variant_new_take_string (g_utf8_make_valid (text != NULL ? text : "", -1));
}

GVariant *
msp_wire_optional_text (const char *text)
{
  return g_variant_new_maybe (G_VARIANT_TYPE_STRING, text != NULL ? msp_wire_text (text) : NULL);
}

GVariant *
msp_wire_texts (const char *const *texts)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE_STRING_ARRAY);
  for (; texts != NULL && *texts != NULL; texts++)
    g_variant_builder_add_value (&list, msp_wire_text (*texts));
  return g_variant_builder_end (&list);
}

GVariant *
msp_wire_cell (MspCell cell)
{
  if (cell.type == MSP_TYPE_TEXT)
    cell = msp_text (cell.as.text);

  gboolean is_text = cell.type == MSP_TYPE_TEXT;

  return g_variant_new ("(ut@s)", cell.type, (guint64)(is_text ? 0 : cell.as.integer),
                        msp_wire_text (is_text ? cell.as.text : NULL));
}

GVariant *
msp_wire_fields (const MspField *fields, guint32 n_fields)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE (MSP_WIRE_FIELDS));
  for (guint32 i = 0; i < n_fields; i++)
    g_variant_builder_add (&list, "(@s@r)", msp_wire_text (fields[i].name),
                           msp_wire_cell (fields[i].value));
  return g_variant_builder_end (&list);
}

MspCell
msp_wire_read_cell (GVariant *cell)
{
  MspCell raw;
  const char *text;

  g_variant_get (cell, "(ut&s)", &raw.type, &raw.as.integer, &text);
  switch (raw.type)
    {
    case MSP_TYPE_I64:
      return msp_int (raw.as.integer);
    case MSP_TYPE_F64:
      return msp_real (raw.as.real);
    case MSP_TYPE_BOOL:
      return msp_bool (raw.as.integer != 0);
    case MSP_TYPE_TEXT:
      return msp_text (text);
    default:
      return msp_null ();
    }
}

void
msp_wire_read_fields (GVariant *list, MspField *fields)
{
  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) cell = NULL;

      g_variant_get_child (list, i, "(&s@r)", &fields[i].name, &cell);
      fields[i].value = msp_wire_read_cell (cell);
    }
}
