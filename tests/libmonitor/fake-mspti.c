/* A double of libmspti.so. With OLD_CANN it lacks the kinds from 9 on, and domains. */
#include "tests/libmonitor/fake-mspti.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HELD 64

typedef void (*Request) (uint8_t **buffer, size_t *size, size_t *max_records);
typedef void (*Complete) (uint8_t *buffer, size_t size, size_t valid);

#pragma GCC visibility push(default)
extern FakeMspti fake_mspti;
uint32_t msptiSubscribe (void **handle, void *callback, void *data);
uint32_t msptiUnsubscribe (void *handle);
uint32_t msptiActivityRegisterCallbacks (Request on_request, Complete on_complete);
uint32_t msptiActivityEnable (uint32_t kind);
uint32_t msptiActivityDisable (uint32_t kind);
uint32_t msptiActivityFlushAll (uint32_t flag);
uint32_t msptiActivityGetNextRecord (uint8_t *buffer, size_t valid, void **record);
uint32_t msptiActivityDisableMarkerDomain (const char *name);
#pragma GCC visibility pop

typedef struct {
  uint8_t *bytes;
  size_t size;
  size_t valid;
} Buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool is_subscribed;
static _Atomic uint32_t enabled_bits;
static Request request;
static Complete complete;
static Buffer current;
static Buffer held[MAX_HELD];
static size_t held_count;
static _Thread_local size_t cursor;

static void
require (bool condition, const char *rule)
{
  if (condition)
    return;
  fprintf (stderr, "MSPTI's rule was broken: %s\n", rule);
  abort ();
}

static uint32_t
kind_at (const void *record)
{
  uint32_t kind = 0;

  memcpy (&kind, record, sizeof kind);
  return kind;
}

static size_t
size_of (uint32_t kind)
{
  if (kind == FAKE_COMMUNICATION)
    return sizeof (FakeCommunication);
  return kind <= FAKE_KERNEL ? sizeof (FakeKernel) : sizeof (FakeCall);
}

static void *
deliver (void *data)
{
  const Buffer *buffer = data;

  if (buffer->bytes != NULL)
    complete (buffer->bytes, buffer->size, buffer->valid);
  require (cursor == 0, "drain every buffer");
  return NULL;
}

static Buffer
take_current (void)
{
  Buffer buffer = current;

  current = (Buffer){ 0 };
  return buffer;
}

static void
emit (const void *record)
{
  uint32_t kind = kind_at (record);
  size_t max_records = 1;
  Buffer full = { 0 };

  if (!(enabled_bits >> kind & 1) && kind != FAKE_MEMORY)
    return;
  pthread_mutex_lock (&lock);
  if (current.bytes == NULL)
    {
      request (&current.bytes, &current.size, &max_records);
      require (
          current.bytes == NULL
              || ((uintptr_t)current.bytes % 8 == 0 && current.size >= 2 << 20 && max_records == 0),
          "buffers are aligned and have 2 MiB");
    }
  if (current.bytes != NULL)
    {
      memcpy (current.bytes + current.valid, record, size_of (kind));
#ifdef OLD_CANN
      if (kind == FAKE_MARKER)
        memset (current.bytes + current.valid + offsetof (FakeMarker, domain), 0xee,
                sizeof (char *));
#endif
      current.valid += size_of (kind);
      if (current.valid > current.size / 5 * 4)
        full = take_current ();
    }
  pthread_mutex_unlock (&lock);
  deliver (&full);
}

static void
hold_buffer (void)
{
  pthread_mutex_lock (&lock);
  if (current.bytes != NULL && held_count < MAX_HELD)
    held[held_count++] = take_current ();
  pthread_mutex_unlock (&lock);
}

static void
complete_buffer (void)
{
  pthread_mutex_lock (&lock);
  Buffer buffer = take_current ();
  pthread_mutex_unlock (&lock);
  deliver (&buffer);
}

static bool
is_idle (void)
{
  return !is_subscribed && enabled_bits == 0 && current.bytes == NULL && held_count == 0;
}

uint32_t
msptiSubscribe (void **handle, void *callback, void *data)
{
  if (handle == NULL || callback != NULL || data != NULL)
    return 1;
  if (is_subscribed)
    return 2;
  is_subscribed = true;
  *handle = &lock;
  return 0;
}

uint32_t
msptiUnsubscribe (void *handle)
{
  require (is_subscribed && handle == &lock, "unsubscribe with the handle");
  is_subscribed = false;
  request = NULL;
  return 0;
}

uint32_t
msptiActivityRegisterCallbacks (Request on_request, Complete on_complete)
{
  require (is_subscribed, "subscribe first");
  request = on_request;
  complete = on_complete;
  return 0;
}

uint32_t
msptiActivityEnable (uint32_t kind)
{
  require (request != NULL, "register callbacks before enabling");
#ifdef OLD_CANN
  if (kind >= FAKE_COMMUNICATION)
    return 1;
#endif
  if (fake_mspti.enable_result == 0)
    enabled_bits |= 1U << kind;
  return fake_mspti.enable_result;
}

uint32_t
msptiActivityDisable (uint32_t kind)
{
  require (enabled_bits >> kind & 1, "disable only what is enabled");
  enabled_bits &= ~(1U << kind);
  return 0;
}

uint32_t
msptiActivityFlushAll (uint32_t flag)
{
  Buffer buffers[MAX_HELD];
  pthread_t threads[MAX_HELD];

  require (flag == 1 && is_subscribed, "flush with 1, while subscribed");
  hold_buffer ();
  pthread_mutex_lock (&lock);
  size_t count = held_count;
  memcpy (buffers, held, sizeof held);
  held_count = 0;
  pthread_mutex_unlock (&lock);

  for (size_t i = 0; i < count; i++)
    require (pthread_create (&threads[i], NULL, deliver, &buffers[count - 1 - i]) == 0, "threads");
  for (size_t i = 0; i < count; i++)
    pthread_join (threads[i], NULL);
  return fake_mspti.flush_result;
}

uint32_t
msptiActivityGetNextRecord (uint8_t *buffer, size_t valid, void **record)
{
  if (cursor >= valid)
    {
      cursor = 0;
      return 3;
    }
  *record = buffer + cursor;
  cursor += size_of (kind_at (*record));
  return 0;
}

#ifndef OLD_CANN
uint32_t
msptiActivityDisableMarkerDomain (const char *name)
{
  snprintf (fake_mspti.disabled_domain, sizeof fake_mspti.disabled_domain, "%s", name);
  return 0;
}
#endif

FakeMspti fake_mspti = { emit,    hold_buffer,    complete_buffer,
                         is_idle, msptiSubscribe, msptiUnsubscribe };
