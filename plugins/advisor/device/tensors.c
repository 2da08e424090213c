#include "tensors.h"

#include "device.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  ABRIDGED_TENSORS = 3
};

static Tensor
parse_shape (const char *text)
{
  Tensor tensor = { 0 };
  double elements = 1;

  while (*text >= '0' && *text <= '9')
    {
      char *end = NULL;
      int64_t axis = strtoll (text, &end, 10);

      if (tensor.axis_count < TENSOR_MAX_AXES)
        tensor.axes[tensor.axis_count++] = axis;
      elements *= (double)axis;
      text = end + (*end == ',');
    }
  if (tensor.axis_count == 0 || (*text != ';' && *text != '\0'))
    return (Tensor){ 0 };
  tensor.elements = elements;
  return tensor;
}

static double
element_bytes (const MspValue *sizes, const char *type)
{
  type += msp_starts_with (type, "DT_") ? strlen ("DT_") : 0;

  size_t length = strcspn (type, ";");
  for (uint32_t i = 0; sizes != NULL && sizes->kind == MSP_VALUE_MAP && i < sizes->n_items; i++)
    if (strncasecmp (sizes->items[i]->key, type, length) == 0
        && sizes->items[i]->key[length] == '\0')
      return sizes->items[i]->number;
  return 0;
}

static const char *
next_item (const char *list)
{
  list += strcspn (list, ";");
  return list + (*list == ';');
}

Tensors
tensors_parse (const Study *study, MspTextId shapes, MspTextId types)
{
  MspRun *run = study->run;
  const char *type = study_text (study, types);
  const MspValue *sizes =
      *type != '\0' ? msp_value_at (run->host->config (run, "chips"), "element_bytes") : NULL;
  Tensors tensors = { 0 };

  for (const char *shape = study_text (study, shapes); *shape != '\0'; shape = next_item (shape))
    {
      Tensor tensor = parse_shape (shape);

      if (tensor.elements > 0 && *type != '\0')
        tensor.size_bytes = tensor.elements * element_bytes (sizes, type);
      MSP_PUSH (run, &tensors, tensor);
      type = next_item (type);
    }
  return tensors;
}

void
tensors_clear (const Study *study, Tensors *tensors)
{
  msp_free (study->run, tensors->items);
  *tensors = (Tensors){ 0 };
}

Tensor
tensors_at (const Tensors *tensors, size_t position)
{
  return position < tensors->count ? tensors->items[position] : (Tensor){ 0 };
}

const char *
tensor_describe (MspRun *run, const Tensor *tensor)
{
  MspBuffer text = { 0 };

  for (int i = 0; i < tensor->axis_count; i++)
    msp_append (run, &text, "%s%lld", i > 0 ? "," : "", (long long)tensor->axes[i]);
  return text.text != NULL ? text.text : "";
}

const char *
tensors_abridge (const Study *study, MspTextId shapes)
{
  Tensors tensors = tensors_parse (study, shapes, MSP_NULL_TEXT);
  MspBuffer text = { 0 };

  for (size_t i = 0, shown = 0; i < tensors.count && shown < ABRIDGED_TENSORS; i++)
    if (tensors.items[i].axis_count > 0)
      {
        msp_append_item (study->run, &text, ";", tensor_describe (study->run, &tensors.items[i]));
        shown++;
      }
  return text.text != NULL ? text.text : "?";
}
