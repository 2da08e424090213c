#include <msprof/lib/align.h>

#include <msprof/lib/index.h>
#include <stdbool.h>

/* Up to this length of both sequences the result is that of Ratcliff and Obershelp. */
#define EXACT_LENGTH 4096

/* Long sequences agree again where this many keys in a row are equal. */
#define ANCHOR_LENGTH 8

typedef struct {
  int32_t a_first;
  int32_t a_end;
  int32_t b_first;
  int32_t b_end;
  int32_t longest; /* no run within it is longer */
} Range;

typedef struct {
  int32_t a;
  int32_t b;
  int32_t length;
} Run;

/* The run that ends at one position of b, and at the position of a before @a_end. */
typedef struct {
  int32_t a_end;
  int32_t length;
} RunEnd;

typedef struct {
  MspRun *run;
  const uint32_t *a;
  const uint32_t *b;
  int32_t *partners;
} Aligner;

/* The keys of one range of b, each with its position, in order. */
typedef struct {
  uint64_t *places;
  size_t count;
  int32_t b_first;
  RunEnd *ends; /* by position, counted from before @b_first */
} Occurrences;

static uint64_t
place_of (uint32_t key, int32_t position)
{
  return (uint64_t)key << 32 | (uint32_t)position;
}

static int
compare_places (const void *a, const void *b)
{
  return MSP_COMPARE (*(const uint64_t *)a, *(const uint64_t *)b);
}

static size_t
seek_place (const Occurrences *self, uint64_t place)
{
  size_t low = 0;

  for (size_t high = self->count; low < high;)
    {
      size_t middle = low + (high - low) / 2;

      if (self->places[middle] < place)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static int32_t
common_prefix (const Aligner *self, Range range)
{
  int32_t most = MSP_MIN (range.a_end - range.a_first, range.b_end - range.b_first);
  int32_t length = 0;

  while (length < most && self->a[range.a_first + length] == self->b[range.b_first + length])
    length++;
  return length;
}

/* The first run of the greatest possible length ends the search, which keeps a sequence of many
 * equally long runs from costing a full search for each. */
static Run
find_longest_run (const Aligner *self, const Occurrences *seen, Range range)
{
  int32_t most =
      MSP_MIN (range.longest, MSP_MIN (range.a_end - range.a_first, range.b_end - range.b_first));
  Run best = { range.a_first, range.b_first, 0 };

  if (common_prefix (self, range) >= most)
    return (Run){ range.a_first, range.b_first, most };

  for (int32_t i = range.a_first; i < range.a_end && best.length < most; i++)
    {
      size_t first = seek_place (seen, place_of (self->a[i], range.b_first));
      int32_t length_to_beat = best.length + 1;

      /* Backwards, so that each end is read before this row overwrites it. */
      for (size_t k = seek_place (seen, place_of (self->a[i], range.b_end)); k > first; k--)
        {
          int32_t j = (int32_t)(seen->places[k - 1] & UINT32_MAX);
          RunEnd *before = &seen->ends[j - seen->b_first];
          bool continues = i > range.a_first && j > range.b_first && before->a_end == i;
          int32_t length = continues ? before->length + 1 : 1;

          before[1] = (RunEnd){ i + 1, length };
          if (length >= length_to_beat)
            {
              best = (Run){ i + 1 - length, j + 1 - length, length };
              length_to_beat = length;
            }
        }
    }
  return best;
}

static void
pair_run (const Aligner *self, Run run)
{
  for (int32_t i = 0; i < run.length; i++)
    self->partners[run.a + i] = run.b + i;
}

static bool
is_empty (Range range)
{
  return range.a_first >= range.a_end || range.b_first >= range.b_end;
}

static void
align_exactly (const Aligner *self, Range whole)
{
  size_t count = (size_t)(whole.b_end - whole.b_first);
  Occurrences seen = { MSP_NEW (self->run, uint64_t, count), count, whole.b_first,
                       MSP_NEW (self->run, RunEnd, count + 1) };
  MSP_VEC (Range) pending = { 0 };

  for (int32_t j = whole.b_first; j < whole.b_end; j++)
    seen.places[j - whole.b_first] = place_of (self->b[j], j);
  msp_sort (self->run, seen.places, count, sizeof *seen.places, compare_places);

  whole.longest = INT32_MAX;
  MSP_PUSH (self->run, &pending, whole);
  while (pending.count > 0)
    {
      Range range = pending.items[--pending.count];
      Run run = is_empty (range) ? (Run){ 0 } : find_longest_run (self, &seen, range);

      if (run.length == 0)
        continue;
      pair_run (self, run);
      MSP_PUSH (self->run, &pending,
                (Range){ range.a_first, run.a, range.b_first, run.b, run.length - 1 });
      MSP_PUSH (
          self->run, &pending,
          (Range){ run.a + run.length, range.a_end, run.b + run.length, range.b_end, run.length });
    }
  msp_free (self->run, pending.items);
  msp_free (self->run, seen.ends);
  msp_free (self->run, seen.places);
}

/* A range that is too long is cut into pieces of equal shares. */
static void
align_in_pieces (const Aligner *self, Range range)
{
  int64_t a_count = range.a_end - range.a_first;
  int64_t b_count = range.b_end - range.b_first;
  int64_t pieces = (MSP_MAX (a_count, b_count) - 1) / EXACT_LENGTH + 1;

  for (int64_t i = 0; i < pieces; i++)
    {
      Range piece = { range.a_first + (int32_t)(a_count * i / pieces),
                      range.a_first + (int32_t)(a_count * (i + 1) / pieces),
                      range.b_first + (int32_t)(b_count * i / pieces),
                      range.b_first + (int32_t)(b_count * (i + 1) / pieces) };

      if (!is_empty (piece))
        align_exactly (self, piece);
    }
}

/* Where each sequence first has one series of keys; MSP_NO_ROW if not yet. */
typedef struct {
  int32_t positions[2];
} Sighting;

/* Looks ahead in both sequences at once, so the cost is that of the gap it finds.
 * Returns the range before the first anchor that both have, or all of it. */
static Range
find_gap (const Aligner *self, Range range)
{
  const uint32_t *keys[] = { self->a, self->b };
  const int32_t firsts[] = { range.a_first, range.b_first };
  const int32_t counts[] = { range.a_end - range.a_first, range.b_end - range.b_first };
  MSP_VEC (Sighting) sightings = { 0 };
  MspIndex index = { 0 };
  bool is_found = false;

  for (int32_t ahead = 0; !is_found && ahead + ANCHOR_LENGTH <= MSP_MAX (counts[0], counts[1]);
       ahead++)
    for (int side = 0; side < 2 && !is_found; side++)
      {
        if (ahead + ANCHOR_LENGTH > counts[side])
          continue;

        size_t anchor = msp_index_add (self->run, &index, keys[side] + firsts[side] + ahead,
                                       ANCHOR_LENGTH * sizeof **keys);
        while (sightings.count <= anchor)
          MSP_PUSH (self->run, &sightings, (Sighting){ { MSP_NO_ROW, MSP_NO_ROW } });

        int32_t *positions = sightings.items[anchor].positions;
        if (positions[side] == MSP_NO_ROW)
          positions[side] = firsts[side] + ahead;
        is_found = positions[!side] != MSP_NO_ROW;
        if (is_found)
          range = (Range){ range.a_first, positions[0], range.b_first, positions[1] };
      }
  msp_index_clear (self->run, &index);
  msp_free (self->run, sightings.items);
  return range;
}

static void
align_side_by_side (const Aligner *self, Range rest)
{
  while (!is_empty (rest))
    {
      Run run = { rest.a_first, rest.b_first, common_prefix (self, rest) };

      pair_run (self, run);
      rest.a_first += run.length;
      rest.b_first += run.length;
      if (is_empty (rest))
        return;

      Range gap = find_gap (self, rest);
      align_in_pieces (self, gap);
      rest.a_first = gap.a_end;
      rest.b_first = gap.b_end;
    }
}

int32_t *
msp_align (MspRun *run, const uint32_t *a, int32_t a_count, const uint32_t *b, int32_t b_count)
{
  Aligner self = { run, a, b, MSP_NEW (run, int32_t, (size_t)a_count) };
  Range whole = { 0, a_count, 0, b_count };

  for (int32_t i = 0; i < a_count; i++)
    self.partners[i] = MSP_NO_ROW;
  if (MSP_MAX (a_count, b_count) > EXACT_LENGTH
      || common_prefix (&self, whole) == MSP_MIN (a_count, b_count))
    align_side_by_side (&self, whole);
  else
    align_exactly (&self, whole);
  return self.partners;
}
