#include "sequence.h"

#include <string.h>

static void
accept_names (MspRun *run, Sequence *sequence, MspIndex *vocabulary, char *names)
{
  char *rest = NULL;

  for (char *name = strtok_r (names, "|?", &rest); name != NULL;
       name = strtok_r (NULL, "|?", &rest))
    {
      size_t token = msp_index_add_text (run, vocabulary, name);

      while (sequence->accepting.count <= token)
        MSP_PUSH (run, &sequence->accepting, 0);
      sequence->accepting.items[token] |= sequence->end;
    }
}

bool
sequence_compile (MspRun *run, Sequence *sequence, MspIndex *vocabulary, const char *pattern)
{
  char *rest = NULL;

  *sequence = (Sequence){ .end = 1 };
  for (char *element = strtok_r (msp_format (run, "%s", pattern), " ", &rest); element != NULL;
       element = strtok_r (NULL, " ", &rest))
    {
      if (sequence->end == 1U << SEQUENCE_MAX_ELEMENTS)
        return false;
      if (element[strlen (element) - 1] == '?')
        sequence->optional |= sequence->end;
      accept_names (run, sequence, vocabulary, element);
      sequence->end <<= 1;
    }
  return sequence->end > 1;
}

/* @expected has the elements that may come next; so may those after an optional one. */
static uint32_t
skip_optional (const Sequence *sequence, uint32_t expected)
{
  for (uint32_t reached = expected; reached != 0; expected |= reached)
    reached = (reached & sequence->optional) << 1;
  return expected;
}

size_t
sequence_match (const Sequence *sequence, const size_t *tokens, size_t count)
{
  uint32_t expected = skip_optional (sequence, 1);
  size_t longest = 0;

  for (size_t i = 0; i < count && expected != 0 && tokens[i] < sequence->accepting.count; i++)
    {
      expected = skip_optional (sequence, (expected & sequence->accepting.items[tokens[i]]) << 1);
      if ((expected & sequence->end) != 0)
        longest = i + 1;
    }
  return longest;
}
