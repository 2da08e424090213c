#include "core/model/comm-calls.h"

#include "core/model/comm-names.h"
#include "core/model/resolve.h"

/* How many operators may lie between a launch and its `nccl:` annotation. */
enum {
  CALL_SEARCH_DEPTH = 4
};

MspTextId
msp_collective_data_type (MspDraft *draft, const char *name)
{
  /* Ours, then as kernels and as operators spell it. */
  static const char *const spellings[][3] = {
    { "FP32", "Float", "float" },      { "FP64", "Double", "double" },
    { "FP16", "Half", "c10::Half" },   { "BFP16", "BFloat16", "c10::BFloat16" },
    { "INT8", "Char", "signed char" }, { "UINT8", "Byte", "unsigned char" },
    { "INT16", "Short", "short int" }, { "INT32", "Int", "int" },
    { "INT64", "Long", "long int" },   { "INT64", "Long", "long" },
    { "UINT8", "Bool", "bool" },
  };

  if (*name == '\0' || g_str_equal (name, "TensorList"))
    return MSP_NULL_TEXT;
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (g_str_equal (name, spellings[i][1]) || g_str_equal (name, spellings[i][2]))
      return msp_draft_intern (draft, spellings[i][0]);
  return msp_draft_intern (draft, name);
}

void
msp_collective_set_type_by_call (MspDraft *draft, MspCollectiveRow *collective, const char *name)
{
  g_autofree char *type = msp_collective_type (name);

  if (*type == '\0' || g_str_equal (type, "coalesced"))
    return;
  collective->type = msp_draft_intern (draft, type);
  collective->scope = msp_collective_type_is_p2p (type) ? MSP_SCOPE_P2P : MSP_SCOPE_COLLECTIVE;
}

/* Of the first tensor in @shapes. */
static gint64
count_elements (const char *shapes)
{
  gint64 count = g_ascii_isdigit (*shapes) ? 1 : MSP_NULL_I64;

  while (g_ascii_isdigit (*shapes))
    {
      char *end = NULL;

      if (__builtin_mul_overflow (count, g_ascii_strtoll (shapes, &end, 10), &count))
        return MSP_NULL_I64;
      shapes = end + (*end == ',');
    }
  return count;
}

void
msp_collective_describe_by_call (MspDraft *draft, MspCollectiveRow *collective,
                                 const MspHostEventRow *call)
{
  const char *types = msp_draft_text (draft, call->input_types);
  const char *name = msp_draft_text (draft, call->name);
  const char *colon = strchr (name, ':');
  g_autofree char *data_type = g_strndup (types, strcspn (types, ";"));

  collective->element_count = count_elements (msp_draft_text (draft, call->input_shapes));
  msp_collective_set_type_by_call (draft, collective, colon != NULL ? colon + 1 : name);
  if (collective->data_type == MSP_NULL_TEXT)
    collective->data_type = msp_collective_data_type (draft, data_type);
}

void
msp_resolve_collective_calls (MspDraft *self)
{
  const MspHostEventRow *events = self->host_events.rows;

  for (gint32 i = 0; i < self->collectives.count; i++)
    {
      MspCollectiveRow *collective = &self->collectives.rows[i];

      if (collective->kernel == MSP_NO_ROW || collective->element_count != MSP_NULL_I64)
        continue;

      gint32 row = self->kernels.rows[collective->kernel].op;
      for (int depth = 0; row != MSP_NO_ROW && depth < CALL_SEARCH_DEPTH; depth++)
        {
          if (g_str_has_prefix (msp_draft_text (self, events[row].name), "nccl:"))
            {
              msp_collective_describe_by_call (self, collective, &events[row]);
              break;
            }
          row = events[row].parent;
        }
    }
}
