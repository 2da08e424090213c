/* Patterns over a series of names, written as in "pow? mean rsqrt mul|div": a space parts the
 * elements, `|` the names that one accepts, and a last `?` makes it optional. */
#pragma once

#include <msprof/sdk.h>

#define SEQUENCE_MAX_ELEMENTS 31

/* Each bit stands for an element. A token is a name's number in the vocabulary. */
typedef struct {
  MSP_VEC (uint32_t) accepting; /* for each token */
  uint32_t optional;
  uint32_t end; /* the bit after the last element */
} Sequence;

/* Adds the pattern's names to @vocabulary. False if it has no element or too many. */
bool sequence_compile (MspRun *run, Sequence *sequence, MspIndex *vocabulary, const char *pattern);

/* The length of the longest match at the start of @tokens; 0 if there is none. A name outside the
 * vocabulary is MSP_NOT_FOUND. */
size_t sequence_match (const Sequence *sequence, const size_t *tokens, size_t count);
