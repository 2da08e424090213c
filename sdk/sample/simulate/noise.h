/* Randomness as a pure function of what it is drawn for. A sequential generator would shift every
 * later draw when a fault adds one operation, and the healthy twin would no longer be a twin. */
#pragma once

#include <stdint.h>

/* A key for the part @part of whatever @key stands for (the SplitMix64 finaliser). */
static inline uint64_t
noise_key (uint64_t key, uint64_t part)
{
  uint64_t bits = key + (part + 1) * UINT64_C (0x9e3779b97f4a7c15);

  bits = (bits ^ (bits >> 30)) * UINT64_C (0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C (0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

/* Uniform in [-1, 1). */
static inline double
noise_uniform (uint64_t key)
{
  return (double)(key >> 11) / (double)(UINT64_C (1) << 52) - 1;
}

/* Bell-shaped around 1 with standard deviation @jitter, and never further off than three. */
static inline double
noise_factor (uint64_t key, double jitter)
{
  double sum = 0;

  for (uint64_t i = 0; i < 3; i++)
    sum += noise_uniform (noise_key (key, i));
  return 1 + jitter * sum;
}

/* The independent things that one seed decides. */
enum {
  NOISE_RANK,
  NOISE_CLOCK,
  NOISE_ROAMING,
  NOISE_VARIANT
};
