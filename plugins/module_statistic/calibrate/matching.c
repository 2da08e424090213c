/* Pairs the modules of the two sides, each with at most one. */
#include "calibrate.h"

#include <msprof/lib/align.h>
#include <msprof/lib/index.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <math.h>
#include <string.h>

typedef struct {
  size_t npu;
  size_t gpu;
  double similarity;
} Candidate;

typedef MSP_VEC (Candidate) Candidates;

static uint32_t *
widen (MspRun *run, const char *text, size_t length)
{
  uint32_t *letters = MSP_NEW (run, uint32_t, length);

  for (size_t i = 0; i < length; i++)
    letters[i] = (unsigned char)text[i];
  return letters;
}

/* Twice the matched characters over both lengths. */
static double
similarity (MspRun *run, const char *a, const char *b)
{
  size_t a_length = strlen (a);
  size_t b_length = strlen (b);
  double matched = 0;

  if (msp_equals (a, b))
    return 1;

  uint32_t *x = widen (run, a, a_length);
  uint32_t *y = widen (run, b, b_length);
  const int32_t *partners = msp_align (run, x, (int32_t)a_length, y, (int32_t)b_length);

  for (size_t i = 0; i < a_length; i++)
    matched += partners[i] != MSP_NO_ROW;
  msp_free (run, x);
  msp_free (run, y);
  return 2 * matched / (double)(a_length + b_length);
}

static const char *
own_name (const ModuleSum *module)
{
  return strchr (module->key, '\n') + 1;
}

/* What must be equal even in a fuzzy match: the pass, and the numbers that say which instance it
 * is. `Linear_1` resembles `Linear_2`, and is another layer. */
static size_t
identity_of (MspRun *run, MspIndex *identities, const ModuleSum *module)
{
  const char *name = own_name (module);
  MspBuffer text = { 0 };

  msp_append (run, &text, "%d%s", msp_starts_with (name, "[Backward]"),
              name + module_class_length (name));
  for (const char *dot = strchr (name, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    if (strspn (dot + 1, "0123456789") > 0)
      msp_append (run, &text, ".%.*s", (int)strspn (dot + 1, "0123456789"), dot + 1);
  return msp_index_add_text (run, identities, text.text);
}

static const char *
without_pass (const char *name)
{
  return msp_starts_with (name, "[Backward]") ? name + strlen ("[Backward]") : name;
}

/* Long parent paths make any two keys similar, so the names have to be similar by themselves. */
static Candidates
find_candidates (MspRun *run, const Comparison *self, const bool *gpu_is_taken)
{
  double threshold = msp_number_at (msp_settings (run), "fuzzy_threshold");
  const ModuleSum *gpus = self->gpu->modules.items;
  size_t *identity = MSP_NEW (run, size_t, self->gpu->modules.count);
  MspIndex identities = { 0 };
  Candidates candidates = { 0 };

  for (size_t j = 0; j < self->gpu->modules.count; j++)
    identity[j] = gpu_is_taken[j] ? MSP_NOT_FOUND : identity_of (run, &identities, &gpus[j]);
  for (size_t i = 0; i < self->pairs.count; i++)
    {
      const ModuleSum *npu = self->pairs.items[i].npu;
      size_t own = identity_of (run, &identities, npu);

      for (size_t j = 0; j < self->gpu->modules.count && self->pairs.items[i].gpu == NULL; j++)
        if (identity[j] == own
            && similarity (run, without_pass (own_name (npu)), without_pass (own_name (&gpus[j])))
                   >= threshold)
          {
            Candidate candidate = { i, j, similarity (run, npu->key, gpus[j].key) };

            if (candidate.similarity >= threshold)
              MSP_PUSH (run, &candidates, candidate);
          }
    }
  return candidates;
}

static int
by_similarity (const void *a, const void *b)
{
  return MSP_COMPARE (((const Candidate *)b)->similarity, ((const Candidate *)a)->similarity);
}

static double
diff_us (const Pair *pair)
{
  return pair->npu != NULL && pair->gpu != NULL ? pair->npu->total_us - pair->gpu->total_us
                                                : -INFINITY;
}

static int
by_parent_and_diff (const void *a, const void *b)
{
  const Pair *x = a;
  const Pair *y = b;
  int order = strcmp ((x->gpu != NULL ? x->gpu : x->npu)->parent,
                      (y->gpu != NULL ? y->gpu : y->npu)->parent);

  return order != 0 ? order : MSP_COMPARE (diff_us (y), diff_us (x));
}

Comparison
match_modules (MspRun *run, const Side *npu, const Side *gpu)
{
  Comparison self = { npu, gpu };
  bool *is_taken = MSP_NEW (run, bool, gpu->modules.count);
  MspIndex keys = { 0 };

  for (size_t j = 0; j < gpu->modules.count; j++)
    msp_index_add_text (run, &keys, gpu->modules.items[j].key);
  for (size_t i = 0; i < npu->modules.count; i++)
    {
      size_t j = msp_index_find_text (&keys, npu->modules.items[i].key);

      MSP_PUSH (
          run, &self.pairs,
          (Pair){ &npu->modules.items[i], j != MSP_NOT_FOUND ? &gpu->modules.items[j] : NULL });
      if (j != MSP_NOT_FOUND)
        is_taken[j] = true;
    }

  Candidates candidates = find_candidates (run, &self, is_taken);
  msp_sort (run, candidates.items, candidates.count, sizeof (Candidate), by_similarity);
  for (size_t i = 0; i < candidates.count; i++)
    {
      Pair *pair = &self.pairs.items[candidates.items[i].npu];
      size_t j = candidates.items[i].gpu;

      if (pair->gpu != NULL || is_taken[j])
        continue;
      *pair = (Pair){ pair->npu, &gpu->modules.items[j], true };
      is_taken[j] = true;
    }

  for (size_t j = 0; j < gpu->modules.count; j++)
    if (!is_taken[j])
      MSP_PUSH (run, &self.pairs, (Pair){ NULL, &gpu->modules.items[j] });
  msp_sort (run, self.pairs.items, self.pairs.count, sizeof (Pair), by_parent_and_diff);
  return self;
}
