#include "picks.h"

#include "amounts.h"

#include <msprof/lib/text.h>
#include <string.h>

#define TOTAL_SUFFIX "-total"

bool
is_sample_pick (const char *name)
{
  const char *suffix = strrchr (name, '-');

  return suffix != NULL
         && (msp_starts_with (suffix, "-top") || msp_starts_with (suffix, "-middle")
             || msp_starts_with (suffix, "-bottom"));
}

/* A framework's text files are passed on as they are, even old ones without picks. */
static bool
needs_picks (const MspProfile *profile, FileForm form, const LocalLinks *links)
{
  for (size_t i = 0; i < links->count; i++)
    if (is_sample_pick (links->items[i].name) || strstr (links->items[i].name, TOTAL_SUFFIX))
      return false;
  return form == FORM_DATABASE || !msp_equals (profile->format, "ascend-text");
}

/* Text files go by the leftmost of these words, so a reduce-scatter is a `reduce`. */
static const char *
kind_of (MspRun *run, FileForm form, const char *name)
{
  static const char *const kinds[] = { "send",      "reduce",       "invalid",   "broadcast",
                                       "allreduce", "receive",      "allgather", "scatter",
                                       "alltoall",  "batchsendrecv" };
  const char *mark = strstr (name, "__");

  for (const char *rest = name; form == FORM_TEXT && *rest != '\0'; rest++)
    for (size_t i = 0; i < MSP_N_ELEMENTS (kinds); i++)
      if (msp_starts_with_nocase (rest, kinds[i]))
        return kinds[i];
  return mark != NULL ? msp_format (run, "%.*s", (int)(mark - name), name) : name;
}

static int
compare_series (const LocalLink *a, const LocalLink *b)
{
  const int32_t left[] = { a->step, a->group_row, a->src_rank, a->dst_rank };
  const int32_t right[] = { b->step, b->group_row, b->src_rank, b->dst_rank };

  for (size_t i = 0; i < MSP_N_ELEMENTS (left); i++)
    if (left[i] != right[i])
      return MSP_COMPARE (left[i], right[i]);
  return strcmp (a->name, b->name);
}

static double
bandwidth_gbps (const LocalLink *link)
{
  return fmax (quotient (link->size_bytes, link->transit_ns), 0);
}

static int
compare_fastest_first (const void *left, const void *right)
{
  int order = compare_series (left, right);

  return order != 0 ? order : MSP_COMPARE (bandwidth_gbps (right), bandwidth_gbps (left));
}

static void
add_pick (MspRun *run, LocalLinks *picks, LocalLink link, const char *suffix)
{
  link.name = msp_format (run, "%s%s", link.name, suffix);
  MSP_PUSH (run, picks, link);
}

/* @series holds the operations of one kind on one link, fastest first. */
static void
pick_from_series (MspRun *run, LocalLinks *picks, const LocalLink *series, size_t count)
{
  static const char *const slowest[] = { "-bottom1", "-bottom2", "-bottom3" };
  LocalLink total = series[0];

  add_pick (run, picks, series[0], "-top1");
  add_pick (run, picks, series[count / 2], "-middle");
  for (size_t i = 0; i < MSP_MIN (count, MSP_N_ELEMENTS (slowest)); i++)
    add_pick (run, picks, series[count - 1 - i], slowest[i]);

  total.op_name = "";
  for (size_t i = 1; i < count; i++)
    {
      total.size_bytes = add_known (total.size_bytes, series[i].size_bytes);
      total.transit_ns = add_known (total.transit_ns, series[i].transit_ns);
    }
  add_pick (run, picks, total, TOTAL_SUFFIX);
}

static LocalLinks
make_picks (MspRun *run, FileForm form, LocalLinks links)
{
  LocalLinks picks = { 0 };

  for (size_t i = 0; i < links.count; i++)
    {
      links.items[i].op_name = links.items[i].name;
      links.items[i].name = kind_of (run, form, links.items[i].name);
    }
  msp_sort (run, links.items, links.count, sizeof *links.items, compare_fastest_first);
  for (size_t first = 0, end = 0; first < links.count; first = end)
    {
      while (end < links.count && compare_series (&links.items[first], &links.items[end]) == 0)
        end++;
      pick_from_series (run, &picks, links.items + first, end - first);
    }
  msp_free (run, links.items);
  return picks;
}

LocalLinks
read_links_with_picks (MspRun *run, const MspProfile *profile, FileForm form)
{
  MspLinkView rows = msp_view_links (run, profile);
  LocalLinks links = { 0 };

  for (int32_t i = 0; i < rows.count; i++)
    MSP_PUSH (run, &links,
              (LocalLink){ rows.step[i], rows.comm_group[i], rows.src_rank[i], rows.dst_rank[i],
                           msp_string (rows.strings, rows.name[i]),
                           msp_string (rows.strings, rows.op_name[i]),
                           msp_string (rows.strings, rows.transport[i]), rows.size_bytes[i],
                           rows.transit_ns[i] });
  return needs_picks (profile, form, &links) ? make_picks (run, form, links) : links;
}
