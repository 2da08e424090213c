#include "sdk/monitor/options.h"

#include "sdk/monitor/error.h"
#include "sdk/monitor/kinds.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#define KIND_NAMES "Marker, Kernel, Communication, API, AclAPI, NodeAPI and RuntimeAPI"
#define FIRST_OPTIONS_BYTES (offsetof (MspmonOptions, stop_wait_ms) + sizeof (uint32_t))
#define MIN_BUFFER_BYTES 16384
#define DEFAULT_BUFFER_BYTES ((uint64_t)64 << 20)
#define DEFAULT_INTERVAL_MS 1000

MspmonStatus
mspmon_parse_kinds (const char *list, MspmonKind *kinds)
{
  *kinds = 0;
  for (const char *name = list != NULL ? list : ""; *(name += strspn (name, ", ")) != '\0';)
    {
      size_t length = strcspn (name, ", ");
      MspmonKind kind = mspmon_kind_from_name (name, length);

      if (kind == 0)
        return mspmon_fail (MSPMON_ERROR_ARGUMENT,
                            "there is no kind '%.*s'; the kinds are " KIND_NAMES, (int)length,
                            name);
      *kinds |= kind;
      name += length;
    }
  if (*kinds == 0)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "no kind was given; the kinds are " KIND_NAMES);
  return MSPMON_OK;
}

/* torchrun sets the first, and MindSpore's launchers the second. */
static int64_t
rank_from_environment (void)
{
  static const char *const variables[] = { "RANK", "RANK_ID" };

  for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++)
    {
      const char *text = getenv (variables[i]);
      char *end = NULL;
      long long rank = text != NULL && *text != '\0' ? strtoll (text, &end, 10) : -1;

      if (rank >= 0 && rank <= INT32_MAX && *end == '\0')
        return rank;
    }
  return -1;
}

static MspmonStatus
copy_options (const MspmonOptions *given, MspmonOptions *options)
{
  if (given->struct_size < FIRST_OPTIONS_BYTES)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT,
                        "struct_size is %u; set it to the size of MspmonOptions",
                        given->struct_size);
  for (size_t i = sizeof *options; i < given->struct_size; i++)
    if (((const char *)given)[i] != 0)
      return mspmon_fail (MSPMON_ERROR_ARGUMENT,
                          "an option is set that needs a newer libmsprof-monitor");
  memcpy (options, given,
          given->struct_size < sizeof *options ? given->struct_size : sizeof *options);
  return MSPMON_OK;
}

MspmonStatus
mspmon_complete_options (const MspmonOptions *given, MspmonOptions *options)
{
  struct sockaddr_un address;

  *options = (MspmonOptions){ 0 };
  if (given != NULL && copy_options (given, options) != MSPMON_OK)
    return MSPMON_ERROR_ARGUMENT;

  if (!options->has_rank)
    options->rank = rank_from_environment ();
  if (options->buffer_bytes == 0)
    options->buffer_bytes = DEFAULT_BUFFER_BYTES;
  if (options->flush_interval_ms == 0)
    options->flush_interval_ms = DEFAULT_INTERVAL_MS;
  if (options->stop_wait_ms == 0)
    options->stop_wait_ms = DEFAULT_INTERVAL_MS;
  options->buffer_bytes &= ~UINT64_C (7);

  if (options->rank < -1 || options->rank > INT32_MAX)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "rank must be from -1 to %d", INT32_MAX);
  if (options->buffer_bytes < MIN_BUFFER_BYTES)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "buffer_bytes must be at least %d",
                        MIN_BUFFER_BYTES);
  if (options->socket_path != NULL
      && (*options->socket_path == '\0'
          || strlen (options->socket_path) >= sizeof address.sun_path))
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "socket_path must have 1 to %zu bytes: '%s'",
                        sizeof address.sun_path - 1, options->socket_path);
  return MSPMON_OK;
}
