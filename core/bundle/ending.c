#include "core/bundle/ending.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
  /* libarchive looks no further back than this. */
  ZIP_TAIL_BYTES = 16 << 10,
  ZIP_END_BYTES = 22,
  ZIP_END_DISK_AT = 4,
  ZIP_END_INDEX_SIZE_AT = 12,
  ZIP_END_INDEX_OFFSET_AT = 16,
  ZIP64_LOCATOR_BYTES = 20,
  ZIP64_LOCATOR_OFFSET_AT = 8,
  ZIP64_END_BYTES = 56,

  SEVEN_START_BYTES = 32,
  SEVEN_INDEX_OFFSET_AT = 12,
  SEVEN_INDEX_SIZE_AT = 20,
};

guint64
msp_descriptor_size_bytes (int descriptor)
{
  struct stat status;

  return fstat (descriptor, &status) == 0 ? (guint64)status.st_size : 0;
}

static guint64
little_endian (const guint8 *bytes, guint count)
{
  guint64 value = 0;

  while (count-- > 0)
    value = value << 8 | bytes[count];
  return value;
}

/* @end lies at @offset of the file, with @before bytes readable before it. */
static MspEnding
judge_zip_end (const guint8 *end, gsize before, guint64 offset)
{
  guint64 disk = little_endian (end + ZIP_END_DISK_AT, 2);
  guint64 expected = little_endian (end + ZIP_END_INDEX_OFFSET_AT, 4)
                     + little_endian (end + ZIP_END_INDEX_SIZE_AT, 4);

  if (disk != 0 && disk != G_MAXUINT16)
    return MSP_ENDING_OF_VOLUMES;
  if (before >= ZIP64_LOCATOR_BYTES && memcmp (end - ZIP64_LOCATOR_BYTES, "PK\x06\x07", 4) == 0)
    expected = little_endian (end - ZIP64_LOCATOR_BYTES + ZIP64_LOCATOR_OFFSET_AT, 8)
               + ZIP64_END_BYTES + ZIP64_LOCATOR_BYTES;
  return expected == offset ? MSP_ENDING_WHOLE : MSP_ENDING_MISSING;
}

static MspEnding
ending_of_zip (int descriptor, guint64 size_bytes)
{
  guint8 tail[ZIP_TAIL_BYTES];
  guint64 start = size_bytes - MIN (size_bytes, sizeof tail);

  for (gssize at = pread (descriptor, tail, sizeof tail, (off_t)start) - ZIP_END_BYTES; at >= 0;
       at--)
    if (memcmp (tail + at, "PK\x05\x06", 4) == 0)
      return judge_zip_end (tail + at, (gsize)at, start + (guint64)at);
  return MSP_ENDING_MISSING;
}

static MspEnding
ending_of_7z (int descriptor, guint64 size_bytes)
{
  guint8 start[SEVEN_START_BYTES];

  if (pread (descriptor, start, sizeof start, 0) != sizeof start)
    return MSP_ENDING_MISSING;

  guint64 end = sizeof start + little_endian (start + SEVEN_INDEX_OFFSET_AT, 8)
                + little_endian (start + SEVEN_INDEX_SIZE_AT, 8);
  return end <= size_bytes ? MSP_ENDING_WHOLE : MSP_ENDING_MISSING;
}

MspEnding
msp_ending_of (int descriptor, MspPacking packing)
{
  if (packing == MSP_PACKING_ZIP)
    return ending_of_zip (descriptor, msp_descriptor_size_bytes (descriptor));
  if (packing == MSP_PACKING_7Z)
    return ending_of_7z (descriptor, msp_descriptor_size_bytes (descriptor));
  return MSP_ENDING_WHOLE;
}
