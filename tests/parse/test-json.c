#include "core/base/error.h"
#include "tests/parse/harness.h"

/* Inputs are written with ' for ". */
typedef struct {
  const char *name;
  guint levels;
  MspSlice input;
  const char *expected;
} Case;

static const Case cases[] = {
  { "sound", 1, BYTES (" [{'a':[1,-2.5e3,{}],'b':null} ,true,'x',[]]\n"),
    "[{a:[1,-2.5e3,{}],b:null},true,<x>,[]]" },
  { "empty", 1, BYTES (""), "" },
  { "escapes", 1, BYTES ("{'\\u0041':{'k\\n':'\\'\\\\\\/\\ud83d\\ude00\\ud83d!'}}"),
    "{A:{k\n:<\"\\/😀\xef\xbf\xbd!>}}" },
  { "byte-order-mark", 1, BYTES ("\xef\xbb\xbf[1,]"), "[1] !json.trailing-comma*1@6" },
  { "no-closing-bracket", 1, BYTES ("[{'a':1},{'a':2}"), "[{a:1},{a:2}] !json.cut-short*1@16" },
  { "cut-after-comma", 2, BYTES ("{'e':[{'a':1},\n"), "{e:[{a:1}]} !json.cut-short*1@15" },
  { "cut-in-string", 1, BYTES ("[{'a':1},{'a':'x"), "[{a:1},~] !json.cut-short*1@9" },
  { "cut-in-number", 1, BYTES ("[1,23"), "[1,~] !json.cut-short*1@3" },
  { "cut-in-nested-records", 1, BYTES ("[{'a':[{'b':1},{'b':2},{'b':-"),
    "[~] !json.cut-short*1@1" },
  { "cut-then-nuls", 1, BYTES ("[{'a':1},{'a':'x\0\0\0\0"), "[{a:1},~] !json.cut-short*1@9" },
  { "raw-quotes", 1, BYTES ("[{'n':'f('a', 'b')','p':1}]"),
    "[{n:<f(\"a\", \"b\")>,p:1}] !json.raw-quote*1@9" },
  { "raw-quote-last", 1, BYTES ("[{'n':'say 'a''}]"), "[{n:<say \"a\">}] !json.raw-quote*1@11" },
  { "raw-dictionary", 1, BYTES ("[{'n':'f({'a': 'b', 'c': 1})','p':1}]"),
    "[{n:<f({\"a\": \"b\", \"c\": 1})>,p:1}] !json.raw-quote*1@10" },
  { "raw-subscript", 1, BYTES ("[{'n':'d['k'], e','p':1}]"),
    "[{n:<d[\"k\"], e>,p:1}] !json.raw-quote*1@9" },
  { "raw-line-break", 1, BYTES ("[{'n':'a\nb\tc'},{'n':'\n'}]"),
    "[{n:<a\nb\tc>},{n:<\n>}] !json.raw-control*2@8" },
  { "windows-path", 1, BYTES ("[{'n':'C:\\new\\lib\\utils.py','m':'\\n'}]"),
    "[{n:<C:\\new\\lib\\utils.py>,m:<\n>}] !json.bad-escape*1@13" },
  { "windows-folder", 1, BYTES ("{'n':'C:\\dir\\','p':1}"),
    "{n:<C:\\dir\\>,p:1} !json.bad-escape*1@8" },
  { "non-finite", 1, BYTES ("[{'a':inf,'b':-Infinity,'c':NaN},nan,-inf]"),
    "[{a:null,b:null,c:null},null,null] !json.non-finite*5@6" },
  { "trailing-commas", 1, BYTES ("[{'a':[1,],},]"), "[{a:[1]}] !json.trailing-comma*3@8" },
  { "missing-comma", 1, BYTES ("[{'a':1}\n{'a':2}]"), "[{a:1},{a:2}] !json.missing-comma*1@9" },
  { "trailing-nuls", 1, BYTES ("[1]\0\0\0"), "[1] !json.garbage*1@3" },
  { "trailing-text", 1, BYTES ("[1]\n2024-01-01 done\n"), "[1] !json.garbage*1@4" },
  { "leading-comment", 1, BYTES ("// note\n[1]"), "[1] !json.garbage*1@0" },
  { "lines", 0, BYTES ("{'a':1}\r\n{'a':2},\n3"), "{a:1}{a:2}3" },
  { "line-cut-in-the-middle", 0, BYTES ("{'a':1}\n{'a':'x\n{'a':3}\n"),
    "{a:1}null{a:3} !json.bad-record*1@8" },
  { "last-line-cut", 0, BYTES ("{'a':1}\n{'a':"), "{a:1}~ !json.cut-short*1@8" },
  { "joined-arrays", 1, BYTES ("[1][2]\n[3]"), "[1][2][3]" },
  { "garbage-between-records", 1, BYTES ("[{'a':1},\0\0 oops {'a':2}]"),
    "[{a:1},{a:2}] !json.garbage*1@9" },
  { "bad-record", 1, BYTES ("[{'a':1 2,'b':{'c':3}},{'a':4}]"),
    "[null,{a:4}] !json.bad-record*1@1" },
  { "bad-record-with-nested-ones", 1,
    BYTES ("[{'a':[{'b':1},{'b':2}],'padding':'0123456789','c':?},{'a':4}]"),
    "[null,{a:4}] !json.bad-record*1@1" },
  { "bad-last-record", 2, BYTES ("{'e':[{'a':?,'d':[[1]]}],'base':5}"),
    "{e:[null],base:5} !json.bad-record*1@6" },
  { "welded-records", 1, BYTES ("[{'p':1,'n':'ge{'p':2,'n':'x'},{'p':3}]"),
    "[null,{p:2,n:<x>},{p:3}] !json.bad-record*1@1" },
  { "lost-closing-quote", 1, BYTES ("[{'n':'a,'t':1,'c':'k'},{'t':2}]"),
    "[null,{t:2}] !json.bad-record*1@1" },
  { "bad-member", 1, BYTES ("{'a':{'x':[1 2],'y':'}'},'b':2}"),
    "{a:null,b:2} !json.bad-record*1@5" },
  { "key-without-value", 1, BYTES ("{'a','b':2}"), "{b:2} !json.garbage*1@4" },
};

static void
assert_reads (MspSlice input, guint levels, const MspLimits *limits, const GError *failure,
              const char *expected)
{
  for (gsize split = 1; split <= input.length + 1; split++)
    {
      g_autoptr (GInputStream) stream = test_stream_new (input, split, 1, failure);
      g_autofree char *actual = test_read_json (stream, levels, limits);

      g_assert_cmpstr (actual, ==, expected);
    }
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autofree char *text = g_memdup2 (self->input.data, self->input.length + 1);

  for (gsize i = 0; i < self->input.length; i++)
    if (text[i] == '\'')
      text[i] = '"';
  assert_reads ((MspSlice){ text, self->input.length }, self->levels, &MSP_DEFAULT_LIMITS, NULL,
                self->expected);
}

static void
test_utf16 (void)
{
  static const char *const encodings[] = { "UTF-16LE", "UTF-16BE" };
  static const char *const texts[] = { "[\"矩😀\"]", "\xef\xbb\xbf[\"矩😀\"]" };

  for (gsize i = 0; i < 4; i++)
    {
      MspSlice input = test_encode (texts[i / 2], encodings[i % 2]);

      assert_reads (input, 1, &MSP_DEFAULT_LIMITS, NULL, "[<矩😀>]");
      g_free ((char *)input.data);
    }
}

static void
test_failing_stream (void)
{
  g_autoptr (GError) damage = g_error_new (MSP_ERROR, MSP_ERROR_INPUT, "bad block");
  g_autoptr (GError) limit = g_error_new (MSP_ERROR, MSP_ERROR_LIMIT, "too big");

  assert_reads (msp_slice ("[[1],[2"), 1, &MSP_DEFAULT_LIMITS, damage,
                "[[1],~] !json.cut-short*1@5 !stream.failed@7");
  assert_reads (msp_slice ("[1]"), 1, &MSP_DEFAULT_LIMITS, damage, "[1] !stream.failed@3");
  assert_reads (msp_slice ("[[1],[2"), 1, &MSP_DEFAULT_LIMITS, limit, "[[1],~] !!too big");
}

static void
test_limits (void)
{
  MspLimits limits = { .json_depth = 3, .string_bytes = 12 };

  assert_reads (msp_slice ("[[[1]],\"0123456789\"]"), 1, &limits, NULL, "[[[1]],<0123456789>]");
  assert_reads (msp_slice ("[[[[1]]]]"), 1, &limits, NULL,
                "[~] !!f: JSON nesting at byte 1 passes --limit json-depth=3; raise that if you "
                "trust the file");
  assert_reads (msp_slice ("[[[[1]]]]"), 9, &limits, NULL,
                "[[[[]]]] !!f: JSON nesting at byte 3 passes --limit json-depth=3; raise that if "
                "you trust the file");
  assert_reads (msp_slice ("[1,\"0123456789a\"]"), 1, &limits, NULL,
                "[1,~] !!f: a JSON value at byte 3 passes --limit string-bytes=12; raise that if "
                "you trust the file");
}

/* `{"big":[record,...],"last":7}`, several windows long. */
static GString *
make_big_document (const char *record)
{
  GString *text = g_string_new ("{\"big\":[");

  for (int i = 0; i < 50000; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "," : "", record);
  return g_string_append (text, "],\"last\":7}");
}

static void
test_skip_takes_any_size (void)
{
  g_autoptr (GString) text = make_big_document ("{\"n\":\"]}\\\"\",\"m\":\"a\"b\"}");
  g_autoptr (GInputStream) stream = test_stream_new_whole (msp_slice (text->str));
  g_autoptr (MspJson) json =
      msp_json_new (stream, &(MspLimits){ .json_depth = 3, .string_bytes = 100 });
  MspSlice key;

  g_assert_cmpint (msp_json_enter (json), ==, MSP_JSON_OBJECT);
  g_assert_true (msp_json_next (json, &key));
  g_assert_true (msp_json_next (json, &key));
  g_assert_true (msp_slice_is (key, "last"));
  g_assert_true (msp_slice_is (msp_json_text (json, msp_json_take (json)), "7"));
  g_assert_false (msp_json_next (json, &key));
}

static void
test_big_value_in_tiny_reads (void)
{
  g_autoptr (GString) text = make_big_document ("\"a\\tb\"");
  g_autoptr (GInputStream) stream = test_stream_new (msp_slice (text->str), 1, 1, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);
  const MspJsonNode *root = msp_json_take (json);
  const MspJsonNode *big = msp_json_member (root, "big");
  MspSlice first = msp_json_text (json, big + 1);

  g_assert_cmpuint (big->node_count, ==, 50001);
  MSP_JSON_FOREACH (item, big)
    g_assert_true (msp_slice_is (msp_json_text (json, item), "a\tb"));
  g_assert_true (msp_slice_is (first, "a\tb"));
  g_assert_null (msp_json_member (root, "absent"));
  g_assert_null (msp_json_member (big, ""));
}

static void
test_unread_document_is_reported (void)
{
  g_autoptr (GInputStream) stream = test_stream_new_whole (msp_slice ("[1][2]"));
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();

  msp_json_skip (json);
  g_assert_true (msp_json_finish (json, diagnostics, "f", NULL));
  g_assert_nonnull (msp_diagnostics_find (diagnostics, "json.unread"));
  g_assert_cmpuint (msp_diagnostics_count (diagnostics, MSP_DIAGNOSTIC_DAMAGE), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/json/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/json/utf-16", test_utf16);
  g_test_add_func ("/json/failing-stream", test_failing_stream);
  g_test_add_func ("/json/limits", test_limits);
  g_test_add_func ("/json/skip-takes-any-size", test_skip_takes_any_size);
  g_test_add_func ("/json/big-value-in-tiny-reads", test_big_value_in_tiny_reads);
  g_test_add_func ("/json/unread-document-is-reported", test_unread_document_is_reported);
  return g_test_run ();
}
