/* ASCII's two cases, whatever the locale. */
#pragma once

#include <stdbool.h>

static inline int
to_lower (char letter)
{
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* A quick test for searches: it also holds for some pairs that are no letters. */
static inline bool
may_be_same_letter (char a, char b)
{
  return ((a ^ b) & ~('a' ^ 'A')) == 0;
}
