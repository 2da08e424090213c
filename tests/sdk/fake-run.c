#include "fake-run.h"

typedef struct {
  MspRun run;
  GHashTable *blocks;
} FakeRun;

static void *
resize (MspRun *run, void *memory, size_t size_bytes)
{
  GHashTable *blocks = ((FakeRun *)run)->blocks;

  if (memory != NULL)
    g_assert_true (g_hash_table_steal (blocks, memory));
  memory = g_realloc (memory, size_bytes);
  if (memory != NULL)
    g_hash_table_add (blocks, memory);
  return memory;
}

MspRun *
fake_run_new (void)
{
  static const MspHost host = { sizeof host, MSP_API_LEVEL, resize };
  FakeRun *self = g_new (FakeRun, 1);

  *self = (FakeRun){ { sizeof (MspRun), &host }, g_hash_table_new_full (NULL, NULL, g_free, NULL) };
  g_test_queue_destroy ((GDestroyNotify)g_hash_table_unref, self->blocks);
  g_test_queue_free (self);
  return &self->run;
}

GRand *
seeded_random_new (void)
{
  GRand *random = g_rand_new_with_seed (1);

  g_test_queue_destroy ((GDestroyNotify)g_rand_free, random);
  return random;
}
