#include "tensors.h"

#include "device.h"

#include <string.h>
#include <strings.h>

enum {
  ABRIDGED_TENSORS = 3
};

static bool
is_digit (char letter)
{
  return letter >= '0' && letter <= '9';
}

/* Returns the end of what it has read. */
static const char *
parse_axis (const char *text, int64_t *axis)
{
  for (*axis = 0; is_digit (*text); text++)
    *axis = *axis < INT64_MAX / 10 ? *axis * 10 + (*text - '0') : INT64_MAX;
  return text;
}

/* Likewise. */
static const char *
parse_shape (const char *text, Tensor *tensor)
{
  double elements = 1;

  while (is_digit (*text))
    {
      int64_t axis = 0;

      text = parse_axis (text, &axis);
      if (tensor->axis_count < TENSOR_MAX_AXES)
        tensor->axes[tensor->axis_count++] = axis;
      elements *= (double)axis;
      text += *text == ',';
    }
  if (tensor->axis_count > 0 && (*text == ';' || *text == '\0'))
    tensor->elements = elements;
  else
    *tensor = (Tensor){ 0 };
  return text;
}

static size_t
item_length (const char *list)
{
  size_t length = 0;

  while (list[length] != ';' && list[length] != '\0')
    length++;
  return length;
}

static const char *
next_item (const char *list)
{
  list += item_length (list);
  return list + (*list == ';');
}

static double
element_bytes (const MspValue *sizes, const char *type)
{
  type += msp_starts_with (type, "DT_") ? strlen ("DT_") : 0;

  size_t length = item_length (type);
  for (uint32_t i = 0; sizes != NULL && sizes->kind == MSP_VALUE_MAP && i < sizes->n_items; i++)
    if (strncasecmp (sizes->items[i]->key, type, length) == 0
        && sizes->items[i]->key[length] == '\0')
      return sizes->items[i]->number;
  return 0;
}

Tensors
tensors_open (const Study *study, MspTextId shapes, MspTextId types)
{
  Tensors tensors = { study_text (study, shapes), study_text (study, types) };

  if (*tensors.types != '\0')
    tensors.element_bytes =
        msp_value_at (study->run->host->config (study->run, "chips"), "element_bytes");
  return tensors;
}

bool
tensors_next (Tensors *tensors, Tensor *tensor)
{
  *tensor = (Tensor){ 0 };
  if (*tensors->shapes == '\0')
    return false;

  tensors->shapes = next_item (parse_shape (tensors->shapes, tensor));
  if (tensor->elements > 0 && *tensors->types != '\0')
    tensor->size_bytes = tensor->elements * element_bytes (tensors->element_bytes, tensors->types);
  tensors->types = next_item (tensors->types);
  return true;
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
  Tensors tensors = tensors_open (study, shapes, MSP_NULL_TEXT);
  MspBuffer text = { 0 };
  Tensor tensor;

  for (int shown = 0; shown < ABRIDGED_TENSORS && tensors_next (&tensors, &tensor);)
    if (tensor.axis_count > 0)
      {
        msp_append_item (study->run, &text, ";", tensor_describe (study->run, &tensor));
        shown++;
      }
  return text.text != NULL ? text.text : "?";
}
