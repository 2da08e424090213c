/* Holds each block test to its definition, for every byte at every position among every filler. */
#include "core/parse/simd.h"

#include <stdbool.h>
#include <stdio.h>

static bool
marks_exactly (MspBlock matches, const bool *expected)
{
  uint64_t mask = msp_block_mask (matches);

  for (size_t i = 0; i < MSP_BLOCK_BYTES; i++)
    if (expected[i])
      {
        if (mask == 0 || msp_mask_first (mask) != i)
          return false;
        mask &= mask - 1;
      }
  return mask == 0;
}

static bool
check_block (const unsigned char *bytes, unsigned char wanted)
{
  MspBlock block = msp_block_load ((const char *)bytes);
  bool equal[MSP_BLOCK_BYTES];
  bool control[MSP_BLOCK_BYTES];
  bool non_ascii[MSP_BLOCK_BYTES];
  bool either[MSP_BLOCK_BYTES];

  for (size_t i = 0; i < MSP_BLOCK_BYTES; i++)
    {
      equal[i] = bytes[i] == wanted;
      control[i] = bytes[i] < 0x20;
      non_ascii[i] = bytes[i] >= 0x80;
      either[i] = control[i] || bytes[i] == '"';
    }
  return marks_exactly (msp_block_equal (block, (char)wanted), equal)
         && marks_exactly (msp_block_control (block), control)
         && marks_exactly (msp_block_non_ascii (block), non_ascii)
         && marks_exactly (msp_block_control (block) | msp_block_equal (block, '"'), either);
}

int
main (void)
{
  unsigned char bytes[MSP_BLOCK_BYTES];

  puts ("1..1");
  for (int filler = 0; filler < 256; filler++)
    for (int byte = 0; byte < 256; byte++)
      for (size_t position = 0; position < MSP_BLOCK_BYTES; position++)
        {
          memset (bytes, filler, sizeof bytes);
          bytes[position] = (unsigned char)byte;
          if (!check_block (bytes, (unsigned char)byte))
            {
              printf ("not ok 1 %s: byte %d at %zu among %d\n", MSP_SIMD_NAME, byte, position,
                      filler);
              return 1;
            }
        }
  printf ("ok 1 %s\n", MSP_SIMD_NAME);
  return 0;
}
