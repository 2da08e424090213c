/* ge_proto_*Build.txt: a compiled graph, as GE dumps it in protobuf's text format. A protobuf
 * library would need GE's schema and hold the weights in memory, so this scans for five fields. */
#include "core/base/error.h"
#include "core/readers/ascend/ascend.h"

enum {
  CHUNK_BYTES = 64 << 10,
  MAX_WORD_BYTES = 4096, /* longer ones are weights */
};

/* The messages that matter. Each lies directly in the one before it. */
typedef enum {
  IN_MODEL,
  IN_GRAPH,
  IN_OP,
  IN_INPUT,
  IN_SHAPE,
  N_SCOPES,
} Scope;

static const char *const scope_fields[N_SCOPES] = { NULL, "graph", "op", "input_desc", "shape" };

typedef struct {
  MspTextId producer_name;
  gint32 consumer;
} Input;

typedef struct {
  MspDraft *draft;
  Scope scope;
  guint64 foreign_depth; /* of messages within @scope that do not matter */
  gboolean is_damaged;

  GString *word;
  GString *field;
  gboolean is_quoted;
  gboolean is_escaped;
  gboolean awaits_value;

  GString *shapes; /* of the open node */
  guint input_count;
  guint dim_count;
  GHashTable *node_by_name; /* of the open graph; rows count from 1 */
  GArray *inputs;
} Scanner;

static MspGraphNodeRow *
open_node (Scanner *self)
{
  return &self->draft->graph_nodes.rows[self->draft->graph_nodes.count - 1];
}

/* An input is `node:output`, where a negative output only orders the two nodes. */
static void
add_input (Scanner *self)
{
  const char *colon = strrchr (self->word->str, ':');

  if (colon == NULL || colon[1] == '-')
    return;

  Input input = {
    msp_string_pool_add (self->draft->strings, self->word->str, (gsize)(colon - self->word->str)),
    self->draft->graph_nodes.count - 1,
  };
  g_array_append_val (self->inputs, input);
}

static void
take_value (Scanner *self)
{
  const char *field = self->field->str;

  if (self->scope == IN_SHAPE && g_str_equal (field, "dim"))
    g_string_append_printf (self->shapes, "%s%s", self->dim_count++ > 0 ? "," : "",
                            self->word->str);
  else if (self->scope != IN_OP)
    return;
  else if (g_str_equal (field, "name"))
    open_node (self)->name = msp_draft_intern (self->draft, self->word->str);
  else if (g_str_equal (field, "type"))
    open_node (self)->type = msp_draft_intern (self->draft, self->word->str);
  else if (g_str_equal (field, "input"))
    add_input (self);
}

static void
end_word (Scanner *self)
{
  if (!self->awaits_value)
    g_string_assign (self->field, self->word->str);
  else if (self->foreign_depth == 0)
    take_value (self);
  self->awaits_value = FALSE;
  g_string_truncate (self->word, 0);
}

static void
link_graph (Scanner *self)
{
  for (guint i = 0; i < self->inputs->len; i++)
    {
      const Input *input = &g_array_index (self->inputs, Input, i);
      gint32 row = GPOINTER_TO_INT (
          g_hash_table_lookup (self->node_by_name, GUINT_TO_POINTER (input->producer_name)));

      if (row > 0)
        *msp_draft_add_to_graph_edges (self->draft) = (MspGraphEdgeRow){ row - 1, input->consumer };
    }
  g_array_set_size (self->inputs, 0);
  g_hash_table_remove_all (self->node_by_name);
}

static void
open_message (Scanner *self)
{
  self->awaits_value = FALSE;
  if (self->foreign_depth > 0 || self->scope == IN_SHAPE
      || !g_str_equal (self->field->str, scope_fields[self->scope + 1]))
    {
      self->foreign_depth++;
      return;
    }

  self->scope++;
  if (self->scope == IN_OP)
    {
      msp_draft_add_to_graph_nodes (self->draft);
      g_string_truncate (self->shapes, 0);
      self->input_count = 0;
    }
  else if (self->scope == IN_INPUT)
    {
      g_string_append (self->shapes, self->input_count++ > 0 ? ";" : "");
      self->dim_count = 0;
    }
}

static void
close_message (Scanner *self)
{
  if (self->foreign_depth > 0)
    {
      self->foreign_depth--;
      return;
    }

  if (self->scope == IN_OP)
    {
      open_node (self)->input_shapes = msp_draft_intern (self->draft, self->shapes->str);
      g_hash_table_insert (self->node_by_name, GUINT_TO_POINTER (open_node (self)->name),
                           GINT_TO_POINTER (self->draft->graph_nodes.count));
    }
  else if (self->scope == IN_GRAPH)
    link_graph (self);
  self->is_damaged |= self->scope == IN_MODEL;
  self->scope -= self->scope != IN_MODEL;
}

static void
add_to_word (Scanner *self, char byte)
{
  if (self->word->len < MAX_WORD_BYTES)
    g_string_append_c (self->word, byte);
}

static void
scan_quoted (Scanner *self, char byte)
{
  gboolean is_literal = self->is_escaped || (byte != '\\' && byte != '"');

  self->is_escaped = !is_literal && byte == '\\';
  if (is_literal)
    add_to_word (self, byte);
  else if (byte == '"')
    {
      self->is_quoted = FALSE;
      end_word (self);
    }
}

static void
scan_plain (Scanner *self, char byte)
{
  if (!g_ascii_isspace (byte) && strchr (":{}\"", byte) == NULL)
    {
      add_to_word (self, byte);
      return;
    }

  if (self->word->len > 0)
    end_word (self);
  self->awaits_value |= byte == ':';
  self->is_quoted = byte == '"';
  if (byte == '{')
    open_message (self);
  else if (byte == '}')
    close_message (self);
}

static gboolean
scan_stream (Scanner *self, GInputStream *stream, GError **error)
{
  g_autofree char *chunk = g_malloc (CHUNK_BYTES);
  gssize length = 0;

  while ((length = g_input_stream_read (stream, chunk, CHUNK_BYTES, NULL, error)) > 0)
    for (gssize i = 0; i < length; i++)
      if (self->is_quoted)
        scan_quoted (self, chunk[i]);
      else
        scan_plain (self, chunk[i]);
  link_graph (self);
  return length == 0;
}

/* The fragment has no format, so that the graph goes with text and database alike. */
static gboolean
read_graph_dump (MspReading *reading, GError **error)
{
  g_autoptr (GString) word = g_string_new (NULL);
  g_autoptr (GString) field = g_string_new (NULL);
  g_autoptr (GString) shapes = g_string_new (NULL);
  g_autoptr (GHashTable) node_by_name = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (Input));
  g_autoptr (GError) failure = NULL;
  Scanner self = {
    .draft = msp_reading_fragment (reading, NULL, 0, MSP_NULL_I32)->draft,
    .word = word,
    .field = field,
    .shapes = shapes,
    .node_by_name = node_by_name,
    .inputs = inputs,
  };
  gboolean is_whole = scan_stream (&self, reading->stream, &failure);

  if (g_error_matches (failure, MSP_ERROR, MSP_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (self.draft->graph_nodes.count == 0)
    msp_diagnostics_add (reading->diagnostics, MSP_DIAGNOSTIC_WARNING, "graph.no-nodes",
                         reading->entry->path, NULL, 0);
  else if (!is_whole || self.is_damaged || self.scope != IN_MODEL)
    msp_reading_note_damage (reading, "graph.cut-short",
                             MSP_FIELDS ({ "count", msp_int (self.draft->graph_nodes.count) }));
  return TRUE;
}

const MspReader msp_ascend_graph_dump_reader = {
  .file_names = "*Build.txt",
  .tables = MSP_TABLE_BIT (MSP_TABLE_GRAPH_NODES) | MSP_TABLE_BIT (MSP_TABLE_GRAPH_EDGES),
  .read = read_graph_dump,
};
