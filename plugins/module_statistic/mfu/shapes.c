#include "shapes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *
list_item (const char *list, int position)
{
  for (; position > 0 && *list != '\0'; list++)
    position -= *list == ';';
  return list;
}

bool
list_item_is (const char *list, int position, const char *text)
{
  const char *item = list_item (list, position);

  return strcspn (item, ";") == strlen (text) && strncmp (item, text, strlen (text)) == 0;
}

Shape
shape_at (const char *list, int position)
{
  const char *rest = list_item (list, position);
  Shape self = { 0 };

  while (*rest != '\0' && *rest != ';')
    {
      char *end = NULL;
      long long size = strtoll (rest, &end, 10);

      if (size <= 0 || self.rank == MAX_RANK)
        return (Shape){ 0 };
      self.dims[self.rank++] = (double)size;
      rest = end + (*end == ',');
    }
  return self;
}

double
shape_dim (const Shape *self, int axis)
{
  if (axis < 0)
    axis += self->rank;
  return axis >= 0 && axis < self->rank ? self->dims[axis] : NAN;
}

double
shape_last_elements (const Shape *self, int count)
{
  double product = count > 0 ? 1 : NAN;

  for (int i = 1; i <= count; i++)
    product *= shape_dim (self, -i);
  return product;
}

double
shape_elements (const Shape *self)
{
  return shape_last_elements (self, self->rank);
}

bool
shape_equals (const Shape *a, const Shape *b)
{
  for (int i = 0; i < a->rank; i++)
    if (a->dims[i] != shape_dim (b, i))
      return false;
  return a->rank == b->rank && a->rank > 0;
}
