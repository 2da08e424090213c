/* Runs of PyTorch operators, and optimizers, for which torch_npu has one fused call. What that call
 * would take is not in the profile, so the finding gives the present cost and claims no gain. */
#include "calls.h"
#include "cann-version.h"
#include "rules.h"
#include "sequence.h"
#include "source.h"

#include <string.h>

#define OP_PREFIX "aten::"

typedef struct {
  const MspValue *settings; /* its key is the API's name */
  MSP_VEC (Sequence) sequences;
} Api;

typedef MSP_VEC (Api) Apis;

typedef struct {
  int64_t thread;
  int32_t step_row;
  int32_t row;
} Op;

/* The operators that the user's code called itself, thread by thread and in order of time. */
typedef struct {
  MSP_VEC (Op) ops;
  size_t *tokens;
  MSP_VEC (int32_t) annotations; /* the other events outside operators */
  int64_t *kernel_ns;            /* for each host event; NULL if kernels are not tied to events */
} Program;

typedef struct {
  int64_t count;
  int64_t host_ns;
  int64_t kernel_ns;
  int64_t costliest_ns;
  int32_t costliest; /* the first event of that match */
} Matches;

static bool
is_available (const Study *study, const MspValue *api, const char *cann_version)
{
  const char *since = msp_text_at (api, "since_cann");
  const char *required = msp_text_at (api, "if_metadata");

  return api->kind == MSP_VALUE_MAP
         && (since == NULL || cann_version_compare (cann_version, since) >= 0)
         && (required == NULL || msp_metadata (study->run, study->profile, required) != NULL);
}

static Apis
load_apis (Check *check, MspIndex *vocabulary)
{
  MspRun *run = check->study->run;
  const MspValue *all = check_map (check, "apis");
  const char *cann_version = cann_version_of (check->study);
  Apis apis = { 0 };

  for (uint32_t i = 0; i < all->n_items; i++)
    {
      Api api = { .settings = all->items[i] };
      const MspValue *patterns = msp_value_at (api.settings, "sequences");

      if (!is_available (check->study, api.settings, cann_version))
        continue;
      for (uint32_t j = 0; patterns != NULL && j < patterns->n_items; j++)
        {
          const char *pattern = msp_text_at (patterns->items[j], "");
          Sequence sequence;

          if (pattern != NULL && sequence_compile (run, &sequence, vocabulary, pattern))
            MSP_PUSH (run, &api.sequences, sequence);
          else
            check->bad_setting = msp_format (run, "affinity-api.apis.%s", api.settings->key);
        }
      MSP_PUSH (run, &apis, api);
    }
  return apis;
}

static int64_t *
sum_kernels_by_event (const Study *study)
{
  const MspKernelView *kernels = &study->kernels;

  if (!msp_column_has_values (study->run, kernels->table, "op"))
    return NULL;

  int64_t *kernel_ns = MSP_NEW (study->run, int64_t, study->events.count);
  for (int32_t i = 0; i < kernels->count; i++)
    for (int32_t row = kernels->op[i]; row != MSP_NO_ROW; row = study->events.parent[row])
      kernel_ns[row] += known_ns (kernels->dur_ns[i]);
  return kernel_ns;
}

static int
compare_threads (const void *a, const void *b)
{
  return MSP_COMPARE (((const Op *)a)->thread, ((const Op *)b)->thread);
}

static size_t *
tokenize (const Study *study, const Program *program, const MspIndex *vocabulary)
{
  const MspHostEventView *events = &study->events;
  size_t *tokens = MSP_NEW (study->run, size_t, program->ops.count);
  size_t *token_of_name = MSP_NEW (study->run, size_t, events->strings->count);
  bool *is_looked_up = MSP_NEW (study->run, bool, events->strings->count);

  for (size_t i = 0; i < program->ops.count; i++)
    {
      MspTextId name = events->name[program->ops.items[i].row];

      if (!is_looked_up[name])
        token_of_name[name] = msp_index_find_text (vocabulary, msp_string (events->strings, name)
                                                                   + strlen (OP_PREFIX));
      is_looked_up[name] = true;
      tokens[i] = token_of_name[name];
    }
  msp_free (study->run, token_of_name);
  msp_free (study->run, is_looked_up);
  return tokens;
}

static Program
read_program (Check *check, const MspIndex *vocabulary)
{
  static const MspValue op_pattern = { .kind = MSP_VALUE_TEXT, .text = OP_PREFIX "*" };
  static const MspValue *const op_items[] = { &op_pattern };
  static const MspValue op_patterns = { .kind = MSP_VALUE_LIST, .items = op_items, .n_items = 1 };
  const Study *study = check->study;
  const MspHostEventView *events = &study->events;
  NameFilter operators = name_filter_new (study, &op_patterns);
  NameFilter foreign = name_filter_new (study, check_list (check, "not_inside"));
  Program program = { .kernel_ns = sum_kernels_by_event (study) };

  for (int32_t i = 0; i < events->count; i++)
    {
      if (events->kind[i] != MSP_HOST_OP || events->step_row[i] == MSP_NO_ROW
          || call_is_inside (study, i, &operators))
        continue;
      if (!name_filter_accepts (&operators, events->name[i]))
        MSP_PUSH (study->run, &program.annotations, i);
      else if (!call_is_inside (study, i, &foreign))
        MSP_PUSH (study->run, &program.ops, (Op){ events->thread[i], events->step_row[i], i });
    }
  msp_sort (study->run, program.ops.items, program.ops.count, sizeof (Op), compare_threads);
  program.tokens = tokenize (study, &program, vocabulary);
  return program;
}

static void
add_match (Check *check, const Program *program, Matches *matches, const Op *ops, size_t count)
{
  int64_t host_ns = 0;
  int64_t kernel_ns = 0;

  for (size_t i = 0; i < count; i++)
    {
      host_ns += known_ns (check->study->events.dur_ns[ops[i].row]);
      kernel_ns += program->kernel_ns != NULL ? program->kernel_ns[ops[i].row] : 0;
    }

  /* Operators that only make views cost the device nothing, and a fused kernel would. */
  if (program->kernel_ns != NULL && kernel_ns == 0)
    return;
  if (matches->count == 0 || kernel_ns > matches->costliest_ns)
    {
      matches->costliest = ops[0].row;
      matches->costliest_ns = kernel_ns;
    }
  matches->count++;
  matches->host_ns += host_ns;
  matches->kernel_ns += kernel_ns;
  check_mark_step (check, ops[0].step_row);
}

/* A match stays within one thread and one step. */
static size_t
end_of_stretch (const Program *program, size_t first)
{
  const Op *ops = program->ops.items;
  size_t end = first;

  while (end < program->ops.count && ops[end].thread == ops[first].thread
         && ops[end].step_row == ops[first].step_row)
    end++;
  return end;
}

static void
match_sequences (Check *check, const Program *program, const Api *api, Matches *matches)
{
  for (size_t at = 0, end = 0; at < program->ops.count;)
    {
      size_t length = 0;

      if (at == end)
        end = end_of_stretch (program, at);
      for (size_t i = 0; i < api->sequences.count && program->tokens[at] != MSP_NOT_FOUND; i++)
        {
          size_t matched =
              sequence_match (&api->sequences.items[i], program->tokens + at, end - at);

          length = MSP_MAX (length, matched);
        }
      if (length > 0)
        add_match (check, program, matches, program->ops.items + at, length);
      at += MSP_MAX (length, 1);
    }
}

static void
match_events (Check *check, const Program *program, const MspValue *patterns, Matches *matches)
{
  const MspHostEventView *events = &check->study->events;
  NameFilter names = name_filter_new (check->study, patterns);

  for (size_t i = 0; i < program->annotations.count; i++)
    {
      int32_t row = program->annotations.items[i];

      if (name_filter_accepts (&names, events->name[row]))
        add_match (check, program, matches,
                   &(Op){ events->thread[row], events->step_row[row], row }, 1);
    }
}

static void
report_api (Check *check, const Program *program, const Api *api, const Matches *matches)
{
  const Study *study = check->study;
  const MspHostEventView *events = &study->events;
  int64_t kernel_ns = program->kernel_ns != NULL ? matches->kernel_ns : MSP_NULL_I64;
  MspSeverity at_stake =
      check_severity (check, study_share (study, MSP_MAX (kernel_ns, matches->host_ns)));
  Advice advice = {
    .subject = api->settings->key,
    .variant = api->sequences.count == 0 ? "event" : NULL,
    .gain_ns = MSP_NULL_I64,
    .severity = MSP_MIN (at_stake, MSP_SEVERITY_LOW),
    .source = source_of_event (study, matches->costliest),
  };

  check_report (
      check, advice,
      MSP_FIELDS ({ "api", msp_text (api->settings->key) }, { "matches", msp_int (matches->count) },
                  { "event", msp_pooled_text (events->strings, events->name[matches->costliest]) },
                  { "kernels_per_step_us", study_per_step_us (study, kernel_ns) },
                  { "host_per_step_us", study_per_step_us (study, matches->host_ns) }));
}

void
check_affinity_api (Check *check)
{
  MspIndex vocabulary = { 0 };
  Apis apis = load_apis (check, &vocabulary);
  Program program = read_program (check, &vocabulary);

  for (size_t i = 0; i < apis.count; i++)
    {
      const Api *api = &apis.items[i];
      const MspValue *event_patterns = msp_value_at (api->settings, "events");
      Matches matches = { 0 };

      if (api->sequences.count > 0)
        match_sequences (check, &program, api, &matches);
      if (event_patterns != NULL)
        match_events (check, &program, event_patterns, &matches);
      if (matches.count > 0)
        report_api (check, &program, api, &matches);
    }
  msp_free (check->study->run, program.ops.items);
  msp_free (check->study->run, program.tokens);
  msp_free (check->study->run, program.kernel_ns);
}
