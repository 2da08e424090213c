/* Bounds on untrusted input, set well above real use. Passing one is an MSP_ERROR_LIMIT. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 unpacked_bytes;  /* of all archives of a run */
  guint64 expansion_ratio; /* unpacked bytes for each byte of an archive */
  guint64 entries;         /* files in one input */
  guint64 archive_depth;   /* archives inside archives */
  guint64 json_depth;
  guint64 string_bytes; /* one JSON value or CSV row */
  /* Of the files that analyzers ask for. Passing these costs only those files. */
  guint64 extra_file_bytes;
  guint64 extra_total_bytes;
} MspLimits;

#define MSP_DEFAULT_LIMITS                                                                         \
  ((MspLimits){ .unpacked_bytes = (guint64)16 << 40,                                               \
                .expansion_ratio = 800,                                                            \
                .entries = 2000000,                                                                \
                .archive_depth = 8,                                                                \
                .json_depth = 200,                                                                 \
                .string_bytes = 64 << 20,                                                          \
                .extra_file_bytes = 32 << 20,                                                      \
                .extra_total_bytes = 256 << 20 })
