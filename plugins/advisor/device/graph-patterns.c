#include "graph-patterns.h"

#include "sequence.h"

#include <string.h>

typedef MSP_VEC (int32_t) Neighbours;

typedef struct {
  const char *name;
  Sequence chain;
  bool has_two_sources; /* a second node of the first type feeds the second */
  double shortcut_to;   /* the position of a node that the first also feeds; else NaN */
} Pattern;

typedef MSP_VEC (Pattern) Patterns;

typedef struct {
  const MspGraphNodeView *nodes;
  size_t *tokens; /* each node's type in the patterns' vocabulary */
  Neighbours *consumers;
  Neighbours *producers;
  bool *is_taken; /* for each name */
} Graph;

static char *
lower_case (MspRun *run, const char *text)
{
  char *copy = msp_format (run, "%s", text);

  for (char *letter = copy; *letter != '\0'; letter++)
    if (*letter >= 'A' && *letter <= 'Z')
      *letter += 'a' - 'A';
  return copy;
}

/* Puts the types of each set in place of its `@name`. NULL if there is no such set. */
static const char *
expand_sets (Check *check, const char *chain)
{
  MspRun *run = check->study->run;
  MspBuffer text = { 0 };

  for (const char *mark = strchr (chain, '@'); mark != NULL; mark = strchr (chain, '@'))
    {
      size_t length = strcspn (mark + 1, " |?");
      const char *types =
          msp_text_at (check_map (check, "sets"), msp_format (run, "%.*s", (int)length, mark + 1));

      if (types == NULL)
        return NULL;
      msp_append (run, &text, "%.*s%s", (int)(mark - chain), chain, types);
      chain = mark + 1 + length;
    }
  msp_append (run, &text, "%s", chain);
  return lower_case (run, text.text);
}

static int
compare_lengths (const void *a, const void *b)
{
  const Pattern *left = a;
  const Pattern *right = b;

  return MSP_COMPARE (right->chain.end << right->has_two_sources,
                      left->chain.end << left->has_two_sources);
}

static Patterns
compile_patterns (Check *check, MspIndex *vocabulary)
{
  MspRun *run = check->study->run;
  const MspValue *entries = check_map (check, "patterns");
  Patterns patterns = { 0 };

  for (uint32_t i = 0; i < entries->n_items; i++)
    {
      const MspValue *entry = entries->items[i];
      const char *chain =
          entry->kind == MSP_VALUE_TEXT ? entry->text : msp_text_at (entry, "chain");
      Pattern pattern = { .name = entry->key,
                          .has_two_sources = msp_flag_at (entry, "two_sources"),
                          .shortcut_to = msp_number_at (entry, "shortcut_to") };

      chain = chain != NULL ? expand_sets (check, chain) : NULL;
      if (chain != NULL && sequence_compile (run, &pattern.chain, vocabulary, chain)
          && pattern.chain.end < 1U << MATCH_MAX_NODES)
        MSP_PUSH (run, &patterns, pattern);
      else
        check->bad_setting = msp_format (run, "graph-fusion.patterns.%s", entry->key);
    }
  msp_sort (run, patterns.items, patterns.count, sizeof (Pattern), compare_lengths);
  return patterns;
}

static Graph
open_graph (const Study *study, const MspGraphNodeView *nodes, const MspIndex *vocabulary)
{
  MspRun *run = study->run;
  MspGraphEdgeView edges = msp_view_graph_edges (run, study->profile);
  Graph graph = { nodes, MSP_NEW (run, size_t, nodes->count),
                  MSP_NEW (run, Neighbours, nodes->count), MSP_NEW (run, Neighbours, nodes->count),
                  MSP_NEW (run, bool, nodes->strings->count) };

  for (int32_t i = 0; i < nodes->count; i++)
    graph.tokens[i] = msp_index_find_text (
        vocabulary, lower_case (run, msp_string (nodes->strings, nodes->type[i])));
  for (int32_t i = 0; i < edges.count; i++)
    {
      MSP_PUSH (run, &graph.consumers[edges.producer[i]], edges.consumer[i]);
      MSP_PUSH (run, &graph.producers[edges.consumer[i]], edges.producer[i]);
    }
  return graph;
}

static bool
contains (const int32_t *nodes, size_t count, int32_t node)
{
  for (size_t i = 0; i < count; i++)
    if (nodes[i] == node)
      return true;
  return false;
}

static bool
fits (const Graph *graph, const Pattern *pattern, const Match *match, int32_t node,
      uint32_t element)
{
  size_t token = graph->tokens[node];

  return token < pattern->chain.accepting.count
         && (pattern->chain.accepting.items[token] & element) != 0
         && !graph->is_taken[graph->nodes->name[node]]
         && !contains (match->nodes, match->node_count, node);
}

/* Tests what a chain cannot express, and adds the second source. */
static bool
complete (const Graph *graph, const Pattern *pattern, Match *match)
{
  const Neighbours *fed = &graph->consumers[match->nodes[0]];

  if (pattern->shortcut_to >= 0 && pattern->shortcut_to < (double)match->node_count
      && !contains (fed->items, fed->count, match->nodes[(size_t)pattern->shortcut_to]))
    return false;
  if (!pattern->has_two_sources || match->node_count < 2)
    return true;

  const Neighbours *sources = &graph->producers[match->nodes[1]];
  for (size_t i = 0; i < sources->count; i++)
    if (fits (graph, pattern, match, sources->items[i], 1))
      {
        match->nodes[match->node_count++] = sources->items[i];
        return true;
      }
  return false;
}

/* Matches the elements from @element on, starting with one of @candidates. */
static bool /* NOLINTNEXTLINE(misc-no-recursion): as deep as a pattern is long. */
extend (const Graph *graph, const Pattern *pattern, Match *match, const Neighbours *candidates,
        uint32_t element)
{
  if (element == pattern->chain.end)
    return match->node_count > 0 && complete (graph, pattern, match);

  for (size_t i = 0; i < candidates->count; i++)
    {
      int32_t node = candidates->items[i];

      if (!fits (graph, pattern, match, node, element))
        continue;
      match->nodes[match->node_count++] = node;
      if (extend (graph, pattern, match, &graph->consumers[node], element << 1))
        return true;
      match->node_count--;
    }
  return (pattern->chain.optional & element) != 0
         && extend (graph, pattern, match, candidates, element << 1);
}

Matches
graph_find_matches (Check *check, const MspGraphNodeView *nodes)
{
  MspIndex vocabulary = { 0 };
  Patterns patterns = compile_patterns (check, &vocabulary);
  Graph graph = open_graph (check->study, nodes, &vocabulary);
  Matches matches = { 0 };

  for (size_t k = 0; k < patterns.count; k++)
    for (int32_t node = 0; node < nodes->count; node++)
      {
        Match match = { patterns.items[k].name };

        if (!extend (&graph, &patterns.items[k], &match, &(Neighbours){ &node, 1 }, 1))
          continue;
        for (size_t i = 0; i < match.node_count; i++)
          graph.is_taken[nodes->name[match.nodes[i]]] = true;
        MSP_PUSH (check->study->run, &matches, match);
      }
  return matches;
}
