#include "modules.h"

#include <msprof/lib/emit.h>
#include <msprof/lib/memory.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <ctype.h>
#include <string.h>

#define FRAME_PREFIX "nn.Module:"

const char *
module_name (const Modules *self, int32_t call)
{
  const char *name = self->tree.paths[self->tree.calls[call].path].name;

  if (!msp_starts_with (name, FRAME_PREFIX))
    return name;
  name += strlen (FRAME_PREFIX);
  return name + strspn (name, " ");
}

size_t
module_class_length (const char *name)
{
  const char *number = strrchr (name, '_');

  if (number == NULL || number == name || number[1] == '\0'
      || number[1 + strspn (number + 1, "0123456789")] != '\0')
    return strlen (name);
  return (size_t)(number - name);
}

const char *
module_class (MspRun *run, const char *name)
{
  size_t length = module_class_length (name);
  char *text = MSP_NEW (run, char, length + 1);
  char *out = text;

  for (size_t i = 0; i < length;)
    {
      size_t digits = strspn (name + i, "0123456789");
      bool is_index = digits > 0 && (i == 0 || !isalnum ((unsigned char)name[i - 1]))
                      && !isalpha ((unsigned char)name[i + digits]);

      *out++ = (char)(is_index ? '*' : name[i]);
      i += is_index ? digits : 1;
    }
  return text;
}

static bool
has_domain (const MspMarkerView *markers, const char *domain)
{
  for (int32_t i = 0; i < markers->count; i++)
    if (markers->kind[i] == MSP_MARKER_RANGE
        && msp_equals (msp_string (markers->strings, markers->domain[i]), domain))
      return true;
  return false;
}

static bool
has_frames (const MspHostEventView *events)
{
  return events->count > 0 && memchr (events->kind, MSP_HOST_MODULE, (size_t)events->count) != NULL;
}

static bool
contains (const char *text, const char *part)
{
  return strstr (text, part) != NULL;
}

/* NVTX ranges carry no sign of being modules. Those of libraries have a domain, and those that
 * PyTorch sets for its operators and steps are host events too. */
static bool *
choose_nvtx_ranges (const Modules *self, const MspMarkerView *markers, const MspValue *settings)
{
  const MspValue *wanted = msp_value_at (settings, "nvtx.only_containing");
  const MspValue *ignored = msp_value_at (settings, "nvtx.not_containing");
  bool *names_event = MSP_NEW (self->run, bool, markers->strings->count);
  bool *is_module = MSP_NEW (self->run, bool, (size_t)markers->count);

  for (int32_t i = 0; i < self->events.count; i++)
    names_event[self->events.name[i]] = true;
  for (int32_t i = 0; i < markers->count; i++)
    {
      const char *name = msp_string (markers->strings, markers->name[i]);

      is_module[i] =
          markers->domain[i] == MSP_NULL_TEXT && !names_event[markers->name[i]]
          && !msp_matches_any (ignored, name, contains)
          && (wanted == NULL || wanted->n_items == 0 || msp_matches_any (wanted, name, contains));
    }
  return is_module;
}

static void
build_tree (Modules *self)
{
  const MspValue *settings = self->run->host->config (self->run, "module_statistic");
  const char *domain = msp_text_at (settings, "marker_domain");
  MspMarkerView markers = msp_view_markers (self->run, self->profile);

  if (has_domain (&markers, domain))
    self->tree = msp_module_tree (self->run, self->profile, domain);
  else if (has_frames (&self->events))
    {
      self->tree = msp_module_tree (self->run, self->profile, NULL);
      self->names_instances = true;
    }
  else if (markers.count > 0 && !msp_equals (self->profile->platform, "ascend"))
    self->tree = msp_module_tree_of_markers (self->run, self->profile,
                                             choose_nvtx_ranges (self, &markers, settings));
}

typedef struct {
  int32_t visit;
  int64_t thread;
  int64_t start_ns;
  int64_t end_ns;
} BackwardVisit;

typedef MSP_VEC (BackwardVisit) BackwardVisits;

/* Returns each call's visit. */
static int32_t *
join_backward_calls (const Modules *self, BackwardVisits *visits)
{
  const MspModuleCall *calls = self->tree.calls;
  int32_t *visit_of_call = MSP_NEW (self->run, int32_t, (size_t)self->tree.call_count);

  for (int32_t i = 0; i < self->tree.call_count; i++)
    {
      visit_of_call[i] = i;
      if (!visit_is_backward (self, i))
        continue;

      BackwardVisit own = { i, self->events.thread[calls[i].event], calls[i].start_ns,
                            calls[i].start_ns + MSP_MAX (calls[i].dur_ns, 0) };
      BackwardVisit *last = visits->count > 0 ? &visits->items[visits->count - 1] : NULL;

      if (last != NULL && calls[last->visit].forward == calls[i].forward
          && last->thread == own.thread)
        {
          last->end_ns = MSP_MAX (last->end_ns, own.end_ns);
          visit_of_call[i] = last->visit;
        }
      else
        MSP_PUSH (self->run, visits, own);
    }
  return visit_of_call;
}

static const BackwardVisit *
find_backward_visit (const BackwardVisits *visits, int64_t time_ns, int64_t thread)
{
  size_t low = 0;
  size_t high = visits->count;

  while (low < high)
    {
      size_t middle = low + (high - low) / 2;

      if (visits->items[middle].start_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }

  const BackwardVisit *visit = low > 0 ? &visits->items[low - 1] : NULL;
  return visit != NULL && time_ns < visit->end_ns && visit->thread == thread ? visit : NULL;
}

/* The sum that makes a bias's gradient runs between two backward operators, and in neither. */
static void
find_visits (Modules *self)
{
  BackwardVisits backward = { 0 };
  const int32_t *visit_of_call = join_backward_calls (self, &backward);

  for (int32_t i = 0; i < self->kernels.count; i++)
    {
      int32_t call = self->tree.call_of_kernel[i];
      int32_t origin = self->origin_of_kernel[i];
      int32_t visit = call != MSP_NO_ROW ? visit_of_call[call] : MSP_NO_ROW;

      if (origin == MSP_NO_ROW)
        continue;

      int64_t origin_ns = self->events.start_ns[origin];
      const BackwardVisit *around =
          find_backward_visit (&backward, origin_ns, self->events.thread[origin]);

      if (around != NULL && (call == MSP_NO_ROW || call < around->visit))
        visit = around->visit;
      if (visit != MSP_NO_ROW && origin_ns < self->tree.calls[visit].start_ns
          && self->kernels.launch[i] != MSP_NO_ROW)
        self->origin_of_kernel[i] = self->kernels.launch[i];
      self->visit_of_kernel[i] = visit;
    }
}

static void
choose_kernels (Modules *self)
{
  const MspKernelView *kernels = &self->kernels;
  int32_t step_rows = msp_view_steps (self->run, self->profile).count;
  bool *step_has_kernels = MSP_NEW (self->run, bool, (size_t)step_rows);
  int32_t count = 0;

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->step_row[i] != MSP_NO_ROW && !step_has_kernels[kernels->step_row[i]])
      {
        step_has_kernels[kernels->step_row[i]] = true;
        count++;
      }
  for (int32_t i = 0; i < kernels->count; i++)
    self->counts_kernel[i] =
        kernels->dur_ns[i] >= 0 && (count == 0 || kernels->step_row[i] != MSP_NO_ROW);
  self->step_count = MSP_MAX (count, 1);
}

Modules
modules_find (MspRun *run, const MspProfile *profile)
{
  Modules self = { run, profile, msp_view_kernels (run, profile),
                   msp_view_host_events (run, profile) };
  size_t count = (size_t)self.kernels.count;

  self.visit_of_kernel = MSP_NEW (run, int32_t, count);
  self.origin_of_kernel = MSP_NEW (run, int32_t, count);
  self.counts_kernel = MSP_NEW (run, bool, count);
  for (size_t i = 0; i < count; i++)
    {
      int32_t op = self.kernels.op[i];

      self.visit_of_kernel[i] = MSP_NO_ROW;
      self.origin_of_kernel[i] = op != MSP_NO_ROW ? op : self.kernels.launch[i];
    }
  choose_kernels (&self);
  build_tree (&self);
  if (self.tree.call_count > 0)
    find_visits (&self);
  return self;
}

MspStatus
modules_skip (const Modules *self)
{
  const char *reason = msp_equals (self->profile->format, "nsight") ? "module_statistic.no-nvtx"
                                                                    : "module_statistic.no-modules";

  return msp_skip (self->run, self->tree.call_count > 0 ? "module_statistic.no-links" : reason,
                   NULL, 0);
}
