/* Random documents, with json-glib as the oracle. `-m thorough` tries a hundred times as many. */
#include "core/parse/number.h"
#include "tests/parse/harness.h"

#include <json-glib/json-glib.h>

#define PICK(rand, items) ((items)[g_rand_int_range (rand, 0, G_N_ELEMENTS (items))])

static void
write_space (GRand *rand, GString *out)
{
  static const char *const spaces[] = { "", "", "", " ", " ", "\n", "\r\n\t  " };

  g_string_append (out, PICK (rand, spaces));
}

static void
write_characters (GRand *rand, GString *out)
{
  static const char *const pieces[] = {
    "a",       "aten::",  "0123456789abcdef",
    " ",       ",",       ":",
    "{",       "}",       "[",
    "]",       "\x7f",    "é",
    "矩",      "😀",       "\\\"",
    "\\\\",    "\\/",     "\\b",
    "\\f",     "\\r\\n",  "\\t",
    "\\u00e9", "\\u77E9", "\\ud83d\\ude00",
  };

  for (int n = g_rand_int_range (rand, 0, 9); n > 0; n--)
    g_string_append (out, PICK (rand, pieces));
}

static void
write_scalar (GRand *rand, GString *out)
{
  static const char *const words[] = { "true", "false", "null", "0", "1736412474730135222" };
  static const char *const endings[] = { "", "", ".5", ".125", ".25e3", ".5E-2", ".0e+1" };
  int kind = g_rand_int_range (rand, 0, 4);

  if (kind == 0)
    g_string_append (out, PICK (rand, words));
  else if (kind == 1)
    g_string_append_printf (out, "%d", g_rand_int_range (rand, -99999, 99999));
  else
    {
      g_string_append_c (out, '"');
      write_characters (rand, out);
      g_string_append_c (out, '"');
    }
  if (kind == 1)
    g_string_append (out, PICK (rand, endings));
}

static void
write_container (GRand *rand, GString *out, gboolean is_object, int depth)
{
  g_string_append_c (out, is_object ? '{' : '[');
  for (int i = 0, n = g_rand_int_range (rand, 0, 5); i < n; i++)
    {
      g_string_append (out, i > 0 ? "," : "");
      write_space (rand, out);
      if (is_object)
        {
          g_string_append_printf (out, "\"%c", 'a' + i);
          write_characters (rand, out);
          g_string_append_c (out, '"');
          write_space (rand, out);
          g_string_append_c (out, ':');
          write_space (rand, out);
        }
      if (depth > 0 && g_rand_boolean (rand))
        write_container (rand, out, g_rand_boolean (rand), depth - 1);
      else
        write_scalar (rand, out);
      write_space (rand, out);
    }
  g_string_append_c (out, is_object ? '}' : ']');
}

static GString *
make_document (GRand *rand)
{
  GString *text = g_string_new (NULL);

  write_container (rand, text, g_rand_boolean (rand), 3);
  return text;
}

static void
assert_same_scalar (MspJsonType type, MspSlice text, JsonNode *expected)
{
  GType expected_type = json_node_get_value_type (expected);

  if (expected_type == G_TYPE_STRING)
    {
      g_assert_cmpint (type, ==, MSP_JSON_STRING);
      g_assert_true (msp_slice_is (text, json_node_get_string (expected)));
    }
  else if (expected_type == G_TYPE_BOOLEAN)
    {
      g_assert_cmpint (type, ==, MSP_JSON_BOOL);
      g_assert_true (msp_slice_is (text, json_node_get_boolean (expected) ? "true" : "false"));
    }
  else
    {
      g_assert_cmpint (type, ==, MSP_JSON_NUMBER);
      g_assert_cmpfloat (msp_parse_real (text), ==, json_node_get_double (expected));
      if (expected_type == G_TYPE_INT64)
        g_assert_cmpint (msp_parse_integer (text), ==, json_node_get_int (expected));
    }
}

static void
assert_same (MspJson *json, const MspJsonNode *node, JsonNode *expected)
{
  guint count = 0;

  if (JSON_NODE_HOLDS_OBJECT (expected))
    {
      g_assert_cmpint (node->type, ==, MSP_JSON_OBJECT);
      MSP_JSON_FOREACH (member, node)
        {
          g_autofree char *key = msp_slice_dup (member->key);

          assert_same (json, member, json_object_get_member (json_node_get_object (expected), key));
          count++;
        }
      g_assert_cmpuint (count, ==, json_object_get_size (json_node_get_object (expected)));
    }
  else if (JSON_NODE_HOLDS_ARRAY (expected))
    {
      g_assert_cmpint (node->type, ==, MSP_JSON_ARRAY);
      MSP_JSON_FOREACH (item, node)
        assert_same (json, item, json_array_get_element (json_node_get_array (expected), count++));
      g_assert_cmpuint (count, ==, json_array_get_length (json_node_get_array (expected)));
    }
  else if (JSON_NODE_HOLDS_NULL (expected))
    g_assert_cmpint (node->type, ==, MSP_JSON_NULL);
  else
    assert_same_scalar (node->type, msp_json_text (json, node), expected);
}

/* Takes the document whole and holds it to json-glib; returns it as the harness spells it. */
static char *
read_checked (const GString *text)
{
  g_autoptr (JsonNode) expected = json_from_string (text->str, NULL);
  g_autoptr (GInputStream) stream = test_stream_new_whole ((MspSlice){ text->str, text->len });
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);
  const MspJsonNode *root = msp_json_take (json);
  GString *out = g_string_new (NULL);

  g_assert_nonnull (expected);
  g_assert_nonnull (root);
  assert_same (json, root, expected);
  test_append_node (out, json, root);
  return g_string_free (out, FALSE);
}

static char *
read_split (MspSlice text, gsize split, guint levels)
{
  g_autoptr (GInputStream) stream = test_stream_new (text, split, 1 + split % 7, NULL);

  return test_read_json (stream, levels, &MSP_DEFAULT_LIMITS);
}

static void
test_agrees_with_json_glib_at_every_split (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < test_rounds (120); round++)
    {
      g_autoptr (GString) text = make_document (rand);
      g_autofree char *expected = read_checked (text);

      for (gsize split = 1; split <= text->len; split++)
        for (guint levels = 0; levels <= 4; levels += 1 + levels)
          {
            g_autofree char *actual = read_split (msp_slice (text->str), split, levels);

            g_assert_cmpstr (actual, ==, expected);
          }
    }
}

static void
test_any_cut_keeps_the_whole_records (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int round = 0; round < test_rounds (20); round++)
    {
      g_autoptr (GString) text = g_string_new ("[");
      g_autoptr (GString) kept = g_string_new ("[");

      for (int i = 0; i < 4; i++)
        {
          g_autoptr (GString) record = make_document (rand);
          g_autofree char *spelt = read_checked (record);
          g_autofree char *expected =
              g_strdup_printf ("%s~] !json.cut-short*1@%" G_GSIZE_FORMAT, kept->str, text->len);

          g_string_append (text, record->str);
          for (gsize lost = 1; lost < record->len; lost++)
            {
              g_autofree char *actual =
                  read_split ((MspSlice){ text->str, text->len - lost }, lost, 1);

              g_assert_cmpstr (actual, ==, expected);
            }
          g_string_append_c (text, ',');
          g_string_append_printf (kept, "%s,", spelt);
        }
    }
}

static void
damage (GRand *rand, GString *text)
{
  static const char bytes[] = "\"\"\\{}[],: \n0-en\xff";

  for (int n = g_rand_int_range (rand, 1, 4); n > 0 && text->len > 0; n--)
    {
      gssize at = g_rand_int_range (rand, 0, (gint32)text->len);

      if (g_rand_boolean (rand))
        g_string_erase (text, at, 1);
      else
        g_string_insert_c (text, at, PICK (rand, bytes));
    }
}

static void
assert_skips_to_the_end (MspSlice text)
{
  g_autoptr (GInputStream) stream = test_stream_new (text, 5, 5, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);

  for (gsize n_values = 0; msp_json_peek (json) != MSP_JSON_NONE; n_values++)
    {
      g_assert_cmpuint (n_values, <, text.length);
      msp_json_skip (json);
    }
}

static void
test_damage_reads_alike_at_every_split (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (int round = 0; round < test_rounds (300); round++)
    {
      g_autoptr (GString) text = make_document (rand);
      guint levels = (guint)round % 3;
      g_autofree char *expected = NULL;

      damage (rand, text);
      assert_skips_to_the_end ((MspSlice){ text->str, text->len });
      expected = read_split ((MspSlice){ text->str, text->len }, G_MAXSIZE, levels);
      for (gsize split = 1; split < text->len; split++)
        {
          g_autofree char *actual = read_split ((MspSlice){ text->str, text->len }, split, levels);

          g_assert_cmpstr (actual, ==, expected);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/agrees-with-json-glib-at-every-split",
                   test_agrees_with_json_glib_at_every_split);
  g_test_add_func ("/json/any-cut-keeps-the-whole-records", test_any_cut_keeps_the_whole_records);
  g_test_add_func ("/json/damage-reads-alike-at-every-split",
                   test_damage_reads_alike_at_every_split);
  return g_test_run ();
}
