#include "message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *
message_field (MspRun *run, const char *message, const char *key)
{
  for (const char *at = strstr (message, key); at != NULL; at = strstr (at + 1, key))
    {
      const char *after = at + strlen (key);

      after += *after == '\\';
      if (at == message || at[-1] != '"' || *after != '"')
        continue;
      after += 1 + strspn (after + 1, " ");
      if (*after != ':')
        continue;

      const char *value = after + 1 + strspn (after + 1, " \\");
      bool is_quoted = *value == '"';

      value += is_quoted;
      return msp_format (run, "%.*s", (int)strcspn (value, is_quoted ? "\\\"" : " ,}"), value);
    }
  return NULL;
}

int64_t
message_count (MspRun *run, const char *message, const char *key)
{
  const char *text = message_field (run, message, key);
  char *end = NULL;

  if (text == NULL)
    return MSP_NULL_I64;
  errno = 0;

  long long count = strtoll (text, &end, 10);

  return end != text && *end == '\0' && errno == 0 && count >= 0 ? count : MSP_NULL_I64;
}
