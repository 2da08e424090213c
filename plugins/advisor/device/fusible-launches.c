/* Recurring runs of kernels between which the device stands idle. Every longer run that recurs is
 * made of windows of three that do, so only those are counted. */
#include "device.h"
#include "fusible.h"
#include "gain.h"
#include "names.h"
#include "source.h"

enum {
  WINDOW_KERNELS = 3,
  MAX_SEQUENCE_KERNELS = 10,
};

/* A compute kernel, and how it follows the one before it. */
typedef struct {
  int32_t row;
  int32_t window; /* the kind of host-bound window that ends here, or MSP_NO_ROW */
  int64_t gap_ns; /* null where no sequence can pass */
  int32_t owner;  /* a recurring kind of window that holds the gap, or MSP_NO_ROW */
} Link;

/* Kinds of window that overlap come from one piece of code, which is fused as a whole. */
typedef struct {
  MspIntervals gaps;
  MspIndex sequence_index;
  Fusibles sequences;
  const char *name; /* of the costliest sequence, once they are sorted */
  int64_t gain_ns;
} Passage;

typedef struct {
  const Study *study;
  const Device *device;
  NameFilter heavy_kernels;
  MSP_VEC (Link) links;
  size_t kind_count;
  int32_t *leaders;  /* for each kind of window, another of its passage, or itself */
  Passage *passages; /* for each kind that leads one */
} Search;

/* A long gap is no cost of launching: data loading, compiling and the like have their own rules. */
static void
link_kernels (Check *check, Search *search)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  const Device *device = search->device;
  double max_gap_ns = check_number (check, "launches.max_gap_us") * 1e3;
  int64_t end_ns = INT64_MIN;
  int32_t previous = MSP_NO_ROW;

  for (int32_t i = 0; i < kernels->count && kernels->start_ns[i] != MSP_NULL_I64; i++)
    {
      Link link = { i, MSP_NO_ROW, MSP_NULL_I64, MSP_NO_ROW };

      if (device_core_work (device, i) == NULL)
        {
          previous = kernels->kind[i] == MSP_KERNEL_COPY ? previous : MSP_NO_ROW;
          continue;
        }
      if (previous != MSP_NO_ROW && kernels->step_row[previous] == kernels->step_row[i]
          && (double)(kernels->start_ns[i] - end_ns) <= max_gap_ns)
        link.gap_ns = MSP_MAX (kernels->start_ns[i] - end_ns, 0);
      MSP_PUSH (study->run, &search->links, link);
      end_ns = MSP_MAX (end_ns, kernels->start_ns[i] + kernels->dur_ns[i]);
      previous = i;
    }
}

static bool
is_host_bound (const Search *search, const Link *window, double max_busy_share)
{
  double kernel_ns = 0;
  double gap_ns = 0;

  for (int i = 0; i < WINDOW_KERNELS; i++)
    {
      if (i > 0 && window[i].gap_ns == MSP_NULL_I64)
        return false;
      gap_ns += i > 0 ? (double)window[i].gap_ns : 0;
      kernel_ns += (double)search->study->kernels.dur_ns[window[i].row];
    }
  return kernel_ns < max_busy_share * (kernel_ns + gap_ns);
}

static size_t
index_groups (const Search *search, MspIndex *index, const Link *links, size_t count)
{
  int32_t groups[MAX_SEQUENCE_KERNELS];

  for (size_t i = 0; i < count; i++)
    groups[i] = search->device->group_of[links[i].row];
  return msp_index_add (search->study->run, index, groups, count * sizeof *groups);
}

static int32_t
find_leader (Search *search, int32_t kind)
{
  while (search->leaders[kind] != kind)
    kind = search->leaders[kind] = search->leaders[search->leaders[kind]];
  return kind;
}

static void
claim_gaps (Search *search, Link *last)
{
  for (Link *link = last - (WINDOW_KERNELS - 2); link <= last; link++)
    if (link->owner == MSP_NO_ROW)
      link->owner = last->window;
    else
      {
        int32_t leader = find_leader (search, link->owner);

        search->leaders[find_leader (search, last->window)] = leader;
      }
}

static void
mark_recurring_windows (Check *check, Search *search)
{
  const Study *study = check->study;
  double max_busy_share = check_number (check, "launches.max_busy_share");
  double min_count = check_number (check, "launches.min_count");
  Link *links = search->links.items;
  MspIndex index = { 0 };
  int32_t *counts = MSP_NEW (study->run, int32_t, search->links.count);

  for (size_t last = WINDOW_KERNELS - 1; last < search->links.count; last++)
    {
      const Link *window = &links[last + 1 - WINDOW_KERNELS];

      if (!is_host_bound (search, window, max_busy_share))
        continue;
      links[last].window = (int32_t)index_groups (search, &index, window, WINDOW_KERNELS);
      counts[links[last].window]++;
    }

  search->kind_count = index.keys.count;
  search->leaders = MSP_NEW (study->run, int32_t, search->kind_count);
  for (size_t kind = 0; kind < search->kind_count; kind++)
    search->leaders[kind] = (int32_t)kind;
  for (size_t last = WINDOW_KERNELS - 1; last < search->links.count; last++)
    if (links[last].window != MSP_NO_ROW && counts[links[last].window] >= min_count)
      claim_gaps (search, &links[last]);
  msp_index_clear (study->run, &index);
}

/* A matmul or the like can absorb the kernels after it, but still needs its own launch. */
static void
record_sequence (Search *search, const Link *links, size_t count)
{
  const Study *study = search->study;
  const MspKernelView *kernels = &study->kernels;
  Passage *passage = &search->passages[find_leader (search, links[count - 1].owner)];
  size_t number = index_groups (search, &passage->sequence_index, links, count);

  if (number == passage->sequences.count)
    {
      int32_t rows[MAX_SEQUENCE_KERNELS] = { 0 };

      for (size_t i = 0; i < count; i++)
        rows[i] = links[i].row;
      MSP_PUSH (study->run, &passage->sequences, fusible_new ("launches", NULL, rows, count));
    }

  Fusible *sequence = &passage->sequences.items[number];
  sequence->count++;
  for (size_t i = 0; i < count; i++)
    {
      int32_t row = links[i].row;
      int64_t gap_ns = links[i].owner != MSP_NO_ROW ? links[i].gap_ns : 0;

      sequence->kernel_ns += kernels->dur_ns[row];
      sequence->wall_ns += kernels->dur_ns[row] + gap_ns;
      if (gap_ns == 0 || name_filter_accepts (&search->heavy_kernels, kernels->name[row]))
        continue;
      msp_intervals_add (study->run, &passage->gaps, kernels->start_ns[row] - gap_ns, gap_ns);
      sequence->lost_ns +=
          msp_intervals_cover_ns (&study->idle, kernels->start_ns[row] - gap_ns, gap_ns);
    }
}

static bool
extends (Search *search, const Link *link)
{
  return link->owner != MSP_NO_ROW
         && (link[-1].owner == MSP_NO_ROW
             || find_leader (search, link[-1].owner) == find_leader (search, link->owner));
}

/* Cuts the marked runs into sequences that share no kernel and no gap. */
static void
cut_sequences (Search *search)
{
  const Link *links = search->links.items;

  search->passages = MSP_NEW (search->study->run, Passage, search->kind_count);
  for (size_t first = 0, count = 1; first < search->links.count; first += count, count = 1)
    {
      while (first + count < search->links.count && count < MAX_SEQUENCE_KERNELS
             && extends (search, &links[first + count]))
        count++;
      if (links[first + count - 1].owner != MSP_NO_ROW)
        record_sequence (search, &links[first], count);
    }
}

static void
report_passage (Check *check, Passage *passage, size_t place, Fusibles *found)
{
  const Study *study = check->study;
  const MspStepView *steps = &study->steps;
  const Fusible *worst = passage->sequences.items;
  int64_t wall_ns = 0;
  int64_t kernel_ns = 0;

  for (size_t i = 0; i < passage->sequences.count; i++)
    {
      wall_ns += passage->sequences.items[i].wall_ns;
      kernel_ns += passage->sequences.items[i].kernel_ns;
      MSP_PUSH (study->run, found, passage->sequences.items[i]);
    }
  for (int32_t i = 0; i < steps->count; i++)
    if (msp_intervals_cover_ns (&passage->gaps, steps->start_ns[i], steps->dur_ns[i]) > 0)
      check_mark_step (check, i);

  Advice advice = {
    .subject = msp_format (study->run, "launches %zu", place),
    .variant = msp_equals (study->profile->platform, "ascend") ? "launches" : "gpu-launches",
    .gain_ns = passage->gain_ns,
    .source = source_of_kernel (study, worst->rows[0]),
    .table = "fusible_sequences",
  };

  check_report (check, advice,
                MSP_FIELDS ({ "sequence", msp_text (passage->name) },
                            { "count", msp_int (worst->count) }, { "wall_us", msp_us (wall_ns) },
                            { "kernel_us", msp_us (kernel_ns) },
                            { "idle_per_step_us", study_per_step_us (study, passage->gain_ns) }));
}

static int
compare_gains (const void *a, const void *b)
{
  return MSP_COMPARE (((const Passage *)b)->gain_ns, ((const Passage *)a)->gain_ns);
}

static void
sort_sequences (const Study *study, Passage *passage)
{
  fusibles_sort (study->run, passage->sequences.items, passage->sequences.count);
  passage->name = fusible_describe (study, &passage->sequences.items[0]);
}

/* Passages that differ only in shapes would read as one finding twice. False if none of @kept has
 * the same name. Passages share no gap, so their gains add up. */
static bool
join_namesake (const Study *study, Passage *kept, size_t count, const Passage *passage)
{
  MspRun *run = study->run;

  for (Passage *other = kept; other < kept + count; other++)
    if (msp_equals (other->name, passage->name))
      {
        other->gaps = msp_intervals_union (run, &other->gaps, &passage->gaps);
        other->gain_ns += passage->gain_ns;
        for (size_t i = 0; i < passage->sequences.count; i++)
          MSP_PUSH (run, &other->sequences, passage->sequences.items[i]);
        sort_sequences (study, other);
        return true;
      }
  return false;
}

/* Each passage is a finding of its own; the idle time of them all is launch-bound's to claim. */
void
find_sparse_launches (Check *check, Fusibles *found)
{
  const Study *study = check->study;
  Search search = { study, device_of (study),
                    name_filter_new (study, check_list (check, "launches.heavy_kernels")) };
  double min_share = check_number (check, "launches.min_share");
  double max_findings = check_number (check, "launches.max_findings");
  size_t count = 0;

  link_kernels (check, &search);
  mark_recurring_windows (check, &search);
  cut_sequences (&search);
  for (size_t kind = 0; kind < search.kind_count; kind++)
    {
      Passage *passage = &search.passages[kind];

      msp_intervals_merge (&passage->gaps);
      if (passage->sequences.count == 0
          || !(study_share (study, msp_intervals_length_ns (&passage->gaps)) > min_share))
        continue;
      passage->gain_ns = gain_of_host_time_ns (study, &passage->gaps);
      sort_sequences (study, passage);
      if (study_share (study, passage->gain_ns) > min_share
          && !join_namesake (study, search.passages, count, passage))
        search.passages[count++] = *passage;
    }
  msp_sort (study->run, search.passages, count, sizeof (Passage), compare_gains);
  for (size_t i = 0; i < count && (double)i < max_findings; i++)
    report_passage (check, &search.passages[i], i, found);
}
