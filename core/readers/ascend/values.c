#include "core/readers/ascend/values.h"

#include <math.h>

MspTextId
msp_ascend_shapes (MspDraft *draft, MspSlice text)
{
  if (text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"')
    return msp_string_pool_add (draft->strings, text.data + 1, text.length - 2);
  return msp_ascend_text (draft, text);
}

MspTextId
msp_ascend_tensor_kinds (MspDraft *draft, MspSlice text)
{
  if (text.length == 0 || memchr (text.data, '_', text.length) == NULL)
    return msp_ascend_text (draft, text);

  g_autoptr (GString) plain = g_string_sized_new (text.length);
  for (gsize i = 0; i < text.length; i++)
    {
      MspSlice rest = { text.data + i, text.length - i };
      gboolean is_at_item = i == 0 || text.data[i - 1] == ';';

      if (is_at_item && msp_slice_has_prefix (rest, "DT_"))
        i += strlen ("DT_") - 1;
      else if (is_at_item && msp_slice_has_prefix (rest, "FORMAT_"))
        i += strlen ("FORMAT_") - 1;
      else
        g_string_append_c (plain, text.data[i]);
    }
  return msp_string_pool_add (draft->strings, plain->str, plain->len);
}

MspTextId
msp_ascend_list (MspDraft *draft, MspSlice text, char separator)
{
  g_autoptr (GString) joined = g_string_sized_new (text.length);

  for (gsize i = 0; i < text.length; i++)
    {
      MspSlice rest = { text.data + i, text.length - i };
      gsize joint = msp_slice_has_prefix (rest, ";\r\n") ? 3 : 0;

      if (msp_slice_has_prefix (rest, ";\n"))
        joint = 2;
      g_string_append_c (joined, joint > 0 ? separator : text.data[i]);
      i += joint > 0 ? joint - 1 : 0;
    }
  return msp_ascend_text (draft, (MspSlice){ joined->str, joined->len });
}

gint64
msp_ascend_bytes (double size, double unit_bytes)
{
  return fabs (size * unit_bytes) < 1e18 ? llround (size * unit_bytes) : MSP_NULL_I64;
}

void
msp_ascend_add_iteration (MspDraft *draft, gint32 id, gint64 start_ns, gint64 dur_ns)
{
  MspStepRow *step = msp_draft_add_to_steps (draft);

  step->step = id;
  step->basis = MSP_STEP_BASIS_DEVICE;
  step->start_ns = start_ns;
  step->dur_ns = dur_ns;
}
