/* Tests on a block of bytes at once: SSE2, NEON, or eight bytes in a word for any other machine.
 * Define MSP_SIMD_PORTABLE to force the last. A load reads MSP_BLOCK_BYTES whatever the text's
 * length, so buffers are padded.
 *
 * A mask has one bit for each matching byte, the first byte's lowest: `mask &= mask - 1` steps on.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(MSP_SIMD_PORTABLE)
#include <emmintrin.h>

#define MSP_SIMD_NAME "sse2"
#define MSP_MASK_BITS_PER_BYTE 1
typedef __m128i MspBlock;

static inline MspBlock
msp_block_load (const char *bytes)
{
  return _mm_loadu_si128 ((const __m128i *)bytes);
}

static inline MspBlock
msp_block_equal (MspBlock block, char byte)
{
  return _mm_cmpeq_epi8 (block, _mm_set1_epi8 (byte));
}

static inline MspBlock
msp_block_control (MspBlock block)
{
  return _mm_cmpeq_epi8 (_mm_min_epu8 (block, _mm_set1_epi8 (0x1f)), block);
}

static inline MspBlock
msp_block_non_ascii (MspBlock block)
{
  return _mm_cmplt_epi8 (block, _mm_setzero_si128 ());
}

static inline uint64_t
msp_block_mask (MspBlock matches)
{
  return (uint32_t)_mm_movemask_epi8 (matches);
}

#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN) && !defined(MSP_SIMD_PORTABLE)
#include <arm_neon.h>

#define MSP_SIMD_NAME "neon"
#define MSP_MASK_BITS_PER_BYTE 4
typedef uint8x16_t MspBlock;

static inline MspBlock
msp_block_load (const char *bytes)
{
  return vld1q_u8 ((const uint8_t *)bytes);
}

static inline MspBlock
msp_block_equal (MspBlock block, char byte)
{
  return vceqq_u8 (block, vdupq_n_u8 ((uint8_t)byte));
}

static inline MspBlock
msp_block_control (MspBlock block)
{
  return vcltq_u8 (block, vdupq_n_u8 (0x20));
}

static inline MspBlock
msp_block_non_ascii (MspBlock block)
{
  return vcgtq_u8 (block, vdupq_n_u8 (0x7f));
}

/* NEON cannot gather one bit a byte; a narrowing shift gathers four. */
static inline uint64_t
msp_block_mask (MspBlock matches)
{
  uint8x8_t nibbles = vshrn_n_u16 (vreinterpretq_u16_u8 (matches), 4);

  return vget_lane_u64 (vreinterpret_u64_u8 (nibbles), 0) & 0x8888888888888888U;
}

#else

#define MSP_SIMD_NAME "portable"
#define MSP_MASK_BITS_PER_BYTE 8
#define MSP_EACH_BYTE(byte) (UINT64_C (0x0101010101010101) * (uint8_t)(byte))
typedef uint64_t MspBlock;

static inline MspBlock
msp_block_load (const char *bytes)
{
  uint64_t word;

  memcpy (&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap64 (word);
#endif
  return word;
}

/* Adding to seven bits at a time keeps a carry from reaching the next byte. */
static inline MspBlock
msp_block_equal (MspBlock block, char byte)
{
  uint64_t difference = block ^ MSP_EACH_BYTE (byte);

  return ~(((difference & MSP_EACH_BYTE (0x7f)) + MSP_EACH_BYTE (0x7f)) | difference);
}

static inline MspBlock
msp_block_control (MspBlock block)
{
  return ~(((block & MSP_EACH_BYTE (0x7f)) + MSP_EACH_BYTE (0x60)) | block);
}

static inline MspBlock
msp_block_non_ascii (MspBlock block)
{
  return block;
}

static inline uint64_t
msp_block_mask (MspBlock matches)
{
  return matches & MSP_EACH_BYTE (0x80);
}

#endif

#define MSP_BLOCK_BYTES sizeof (MspBlock)

/* The position of the first match. @mask is not 0. */
static inline size_t
msp_mask_first (uint64_t mask)
{
  return (size_t)__builtin_ctzll (mask) / MSP_MASK_BITS_PER_BYTE;
}
