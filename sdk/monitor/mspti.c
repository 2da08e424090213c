#include "sdk/monitor/mspti.h"

#include "sdk/monitor/error.h"
#include "sdk/monitor/kinds.h"
#include "sdk/monitor/mspti-record.h"
#include "sdk/monitor/store.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_PATH "libmspti.so"
#define BUFFER_BYTES ((size_t)2 << 20)
#define MAX_LENT_BUFFERS 32
#define FLUSH_FORCED 1

typedef void (*Request) (uint8_t **buffer, size_t *size, size_t *max_records);
typedef void (*Complete) (uint8_t *buffer, size_t size, size_t valid_size);
typedef uint32_t (*NextRecord) (uint8_t *buffer, size_t valid_size, void **record);

typedef struct {
  uint32_t (*subscribe) (void **handle, void *callback, void *data);
  uint32_t (*unsubscribe) (void *handle);
  uint32_t (*register_callbacks) (Request request, Complete complete);
  uint32_t (*enable) (uint32_t kind);
  uint32_t (*disable) (uint32_t kind);
  uint32_t (*flush_all) (uint32_t flag);
  NextRecord next_record;
  uint32_t (*disable_domain) (const char *name); /* older CANN has none */
} Calls;

/* Orders starting, flushing and stopping. The callbacks never take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Calls calls;
static void *subscriber;
static bool is_subscribed;
static bool is_parents;

/* For the callbacks, which may come on any thread and even after the end. */
static _Atomic NextRecord next_record;
static _Atomic MspmonKind wanted_kinds;
static atomic_bool has_domains;
static atomic_int lent_count;

static void
lend_buffer (uint8_t **buffer, size_t *size, size_t *max_records)
{
  *buffer = ++lent_count <= MAX_LENT_BUFFERS ? malloc (BUFFER_BYTES) : NULL;
  *size = *buffer != NULL ? BUFFER_BYTES : 0;
  *max_records = 0;
  if (*buffer != NULL)
    return;
  lent_count--;
  mspmon_store_count_refused_buffer ();
}

/* MSPTI's cursor is reset only at a buffer's end, so even unwanted records are gone through. */
static void
take_buffer (uint8_t *buffer, size_t size, size_t valid_size)
{
  NextRecord next = next_record;
  void *record = NULL;

  (void)size;
  if (buffer == NULL)
    return;
  while (valid_size > 0 && next (buffer, valid_size, &record) == 0)
    {
      size_t offset = (uintptr_t)record - (uintptr_t)buffer;

      if (offset < valid_size)
        mspmon_mspti_record_take (record, valid_size - offset, wanted_kinds, has_domains);
      else
        mspmon_store_count_dropped ();
    }
  free (buffer);
  lent_count--;
}

static MspmonStatus
check (uint32_t result, const char *action, const char *object)
{
  static const char *const causes[] = {
    [1] = "a bad parameter; this CANN may be too old",
    [2] = "it has another subscriber; stop the profiler or msMonitor in this process",
    [4] = "the device is offline",
    [6] = "it must be preloaded; put libmspti.so in LD_PRELOAD",
  };
  const char *cause = result < sizeof causes / sizeof causes[0] ? causes[result] : NULL;

  if (result == 0)
    return MSPMON_OK;
  return mspmon_fail (MSPMON_ERROR_DEVICE, "MSPTI could not %s%s (result %u): %s", action, object,
                      result, cause != NULL ? cause : "see CANN's log");
}

static MspmonStatus
find_calls (void *library, const char *path)
{
  const struct {
    const char *name;
    void *slot;
  } symbols[] = {
    { "msptiSubscribe", &calls.subscribe },
    { "msptiUnsubscribe", &calls.unsubscribe },
    { "msptiActivityRegisterCallbacks", &calls.register_callbacks },
    { "msptiActivityEnable", &calls.enable },
    { "msptiActivityDisable", &calls.disable },
    { "msptiActivityFlushAll", &calls.flush_all },
    { "msptiActivityGetNextRecord", &calls.next_record },
    { "msptiActivityDisableMarkerDomain", &calls.disable_domain },
  };

  for (size_t i = 0; i < sizeof symbols / sizeof symbols[0]; i++)
    {
      void *address = dlsym (library, symbols[i].name);

      if (address == NULL && symbols[i].slot != &calls.disable_domain)
        return mspmon_fail (MSPMON_ERROR_DEVICE, "%s has no %s: it is not MSPTI, or too old", path,
                            symbols[i].name);
      memcpy (symbols[i].slot, &address, sizeof address);
    }
  return MSPMON_OK;
}

/* Every step is taken even after one fails. Returns the first bad result. */
static uint32_t
unsubscribe (MspmonKind enabled_kinds)
{
  uint32_t results[MSPMON_KIND_COUNT + 2] = { 0 };

  for (unsigned i = 0; i < MSPMON_KIND_COUNT; i++)
    if (enabled_kinds & 1U << i)
      results[i] = calls.disable (mspmon_mspti_kind (1U << i));
  results[MSPMON_KIND_COUNT] = calls.flush_all (FLUSH_FORCED);
  results[MSPMON_KIND_COUNT + 1] = calls.unsubscribe (subscriber);
  is_subscribed = false;
  for (size_t i = 0; i < sizeof results / sizeof results[0]; i++)
    if (results[i] != 0)
      return results[i];
  return 0;
}

static MspmonStatus
subscribe (MspmonKind kinds)
{
  MspmonKind enabled_kinds = 0;
  MspmonStatus status = check (calls.subscribe (&subscriber, NULL, NULL), "subscribe", "");

  if (status != MSPMON_OK)
    return status;
  is_subscribed = true;
  next_record = calls.next_record;
  wanted_kinds = kinds;
  /* An MSPTI without the calls for domains is taken to have no such field either. */
  has_domains = calls.disable_domain != NULL;

  status = check (calls.register_callbacks (lend_buffer, take_buffer), "take callbacks", "");
  for (unsigned i = 0; i < MSPMON_KIND_COUNT && status == MSPMON_OK; i++)
    if (kinds & 1U << i)
      {
        status = check (calls.enable (mspmon_mspti_kind (1U << i)), "enable ",
                        mspmon_kind_name (1U << i));
        enabled_kinds |= status == MSPMON_OK ? 1U << i : 0;
      }
  if (status != MSPMON_OK)
    {
      unsubscribe (enabled_kinds);
      wanted_kinds = 0;
    }
  else if (has_domains && (kinds & MSPMON_KIND_MARKER))
    calls.disable_domain ("communication"); /* as msMonitor does */
  return status;
}

static MspmonStatus
load_and_subscribe (const char *path, MspmonKind kinds, int load_flags)
{
  MspmonKind device_kinds = kinds & ~(MspmonKind)MSPMON_KIND_MARKER;
  const char *kind = mspmon_kind_name (device_kinds != 0 ? device_kinds : kinds);

  if (*path == '\0')
    return mspmon_fail (MSPMON_ERROR_DEVICE, "%s records need MSPTI, but mspti_path is empty",
                        kind);
  if (is_parents)
    return mspmon_fail (MSPMON_ERROR_DEVICE,
                        "%s records need MSPTI, which was in use before this process was forked; "
                        "ask for Marker alone, or spawn the process",
                        kind);

  /* It has threads of its own, so it stays loaded. */
  void *library = dlopen (path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE | load_flags);
  if (library == NULL)
    {
      const char *cause = dlerror ();

      return mspmon_fail (MSPMON_ERROR_DEVICE,
                          "%s records need CANN's MSPTI: %s; put libmspti.so in LD_PRELOAD, or ask "
                          "for Marker alone",
                          kind, cause != NULL ? cause : "it is not loaded");
    }

  MspmonStatus status = find_calls (library, path);
  dlclose (library);
  return status == MSPMON_OK ? subscribe (kinds) : status;
}

MspmonStatus
mspmon_mspti_start (const char *path, MspmonKind kinds)
{
  bool is_optional = kinds == MSPMON_KIND_MARKER && (path == NULL || *path == '\0');

  pthread_mutex_lock (&lock);
  wanted_kinds = 0;
  MspmonStatus status =
      load_and_subscribe (path != NULL ? path : DEFAULT_PATH, kinds, is_optional ? RTLD_NOLOAD : 0);
  pthread_mutex_unlock (&lock);
  return is_optional ? MSPMON_OK : status;
}

MspmonStatus
mspmon_mspti_flush (void)
{
  pthread_mutex_lock (&lock);
  uint32_t result = is_subscribed ? calls.flush_all (FLUSH_FORCED) : 0;
  pthread_mutex_unlock (&lock);
  return check (result, "hand over its records", "");
}

MspmonStatus
mspmon_mspti_stop (void)
{
  pthread_mutex_lock (&lock);
  uint32_t result = is_subscribed ? unsubscribe (wanted_kinds) : 0;
  pthread_mutex_unlock (&lock);
  return check (result, "stop cleanly, so its last records may be missing", "");
}

MspmonKind
mspmon_mspti_kinds (void)
{
  return wanted_kinds;
}

void
mspmon_mspti_reset_in_child (void)
{
  pthread_mutex_init (&lock, NULL);
  is_parents = next_record != NULL;
  is_subscribed = false;
  wanted_kinds = 0;
}
