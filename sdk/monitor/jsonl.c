#include "sdk/monitor/jsonl.h"

#include "sdk/monitor/kinds.h"

#include <string.h>

static char *
put_digits (char *out, uint64_t number)
{
  char digits[20];
  size_t first = sizeof digits;

  do
    digits[--first] = (char)('0' + number % 10);
  while ((number /= 10) > 0);
  return mempcpy (out, digits + first, sizeof digits - first);
}

static char *
put_key (char *out, const char *key)
{
  return stpcpy (stpcpy (stpcpy (out, ",\""), key), "\":");
}

/* What does not apply is left out. */
static char *
put_number (char *out, const char *key, int64_t number)
{
  return number >= 0 ? put_digits (put_key (out, key), (uint64_t)number) : out;
}

static char *
put_text (char *out, const char *key, const char *text)
{
  out = stpcpy (put_key (out, key), "\"");
  for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++)
    if (*byte < 0x20)
      {
        out = stpcpy (out, *byte < 0x10 ? "\\u000" : "\\u001");
        *out++ = "0123456789abcdef"[*byte & 0xf];
      }
    else
      {
        if (*byte == '"' || *byte == '\\')
          *out++ = '\\';
        *out++ = (char)*byte;
      }
  return stpcpy (out, "\"");
}

static char *
open_line (char *out, const char *kind)
{
  return stpcpy (stpcpy (stpcpy (out, "{\"kind\":\""), kind), "\"");
}

char *
mspmon_jsonl_record (char *out, const MspmonRecord *record)
{
  out = open_line (out, mspmon_kind_name (record->kind));
  out = put_number (out, "startNs", record->start_ns);
  out = put_number (out, "endNs", record->end_ns);
  out = put_digits (put_key (out, record->kind == MSPMON_KIND_MARKER ? "id" : "correlationId"),
                    record->id);
  out = put_number (out, "processId", record->process_id);
  out = put_number (out, "threadId", record->thread_id);
  out = put_number (out, "deviceId", record->device_id);
  out = put_number (out, "streamId", record->stream_id);
  out = put_text (out, "name", record->name);
  if (record->kind == MSPMON_KIND_KERNEL)
    out = put_text (out, "type", record->type);
  else if (record->kind == MSPMON_KIND_MARKER)
    {
      out = put_text (out, "domain", record->domain);
      out = put_text (out, "sourceKind", record->device_id >= 0 ? "Device" : "Host");
    }
  else if (record->kind == MSPMON_KIND_COMMUNICATION)
    {
      out = put_number (out, "count", record->element_count);
      out = put_text (out, "dataType", record->type);
      out = put_text (out, "commName", record->group);
      out = put_text (out, "algType", record->algorithm);
    }
  return stpcpy (out, "}\n");
}

char *
mspmon_jsonl_rank (char *out, int64_t rank, uint64_t device_bits)
{
  const char *separator = "";

  out = put_key (open_line (out, "rank_device_map"), "rank");
  out = rank >= 0 ? put_digits (out, (uint64_t)rank) : stpcpy (out, "-1");
  out = stpcpy (put_key (out, "device"), "[");
  for (unsigned device = 0; device < MSPMON_LISTED_DEVICES; device++)
    if (device_bits >> device & 1)
      {
        out = put_digits (stpcpy (out, separator), device);
        separator = ",";
      }
  return stpcpy (out, "]}\n");
}

char *
mspmon_jsonl_dropped (char *out, uint64_t count)
{
  return stpcpy (put_digits (put_key (open_line (out, "dropped"), "count"), count), "}\n");
}
