/* Reads the model's lists of shapes, types and formats, which join tensors by `;`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MAX_RANK 8

/* Sizes are doubles, since their products pass 64 bits in damaged data. */
typedef struct {
  int rank; /* 0 if the tensor is absent, a scalar, or of a size that is not known */
  double dims[MAX_RANK];
} Shape;

Shape shape_at (const char *list, int position);

/* Counts from the end for a negative @axis. NaN if there is no such axis. */
double shape_dim (const Shape *self, int axis);

/* The product of the last @count dimensions, or of all. NaN if there are too few. */
double shape_last_elements (const Shape *self, int count);
double shape_elements (const Shape *self);

bool shape_equals (const Shape *a, const Shape *b);

/* The item at @position, which lasts until the next `;`. Empty past the end. */
const char *list_item (const char *list, int position);
bool list_item_is (const char *list, int position, const char *text);
