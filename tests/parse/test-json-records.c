/* Scanning in chunks on several threads must find what the plain scanner finds, byte for byte. */
#include "core/base/threads.h"
#include "core/parse/json-records.h"
#include "tests/parse/harness.h"
#include "tests/support/support.h"

enum {
  SPARE_CORES = 3
};

typedef struct {
  MspSlice bytes;
  MspLimits limits;
  const GError *failure; /* of the stream, after the last byte */
} Input;

static void
digest_record (const MspJsonNode *record, gpointer digest)
{
  *(const MspJsonNode **)digest = record;
}

static void
consume_record (MspJson *json, gpointer digest, gpointer out)
{
  test_append_node (out, json, *(const MspJsonNode **)digest);
  g_string_append_c (out, '\n');
}

/* The records of each top-level array, then the diagnostics. A @chunk_bytes of 0 reads plainly. */
static char *
read_records (const Input *input, gsize chunk_bytes, guint64 *relayed_count)
{
  MspJsonRecordReader reader = { sizeof (gpointer), digest_record, consume_record, chunk_bytes };
  gsize read_bytes = chunk_bytes > 0 ? 1 + chunk_bytes % 97 * 5 : G_MAXSIZE;
  g_autoptr (GInputStream) stream =
      test_stream_new (input->bytes, read_bytes, read_bytes, input->failure);
  g_autoptr (MspJson) json = msp_json_new (stream, &input->limits);
  GString *out = g_string_new (NULL);
  const MspJsonNode *record;

  while (msp_json_peek (json) == MSP_JSON_ARRAY && msp_json_enter (json) == MSP_JSON_ARRAY)
    if (chunk_bytes > 0)
      *relayed_count += msp_json_read_records (json, &reader, out);
    else
      while (msp_json_next (json, NULL) && (record = msp_json_take (json)) != NULL)
        consume_record (json, &record, out);
  return test_finish_json (out, json);
}

/* Returns how many records were scanned in chunks. */
static guint64
assert_reads_alike (const Input *input, gsize chunk_bytes)
{
  guint64 relayed_count = 0;
  /* Only the reader of records is sure to meet a failure that lies after unread text. */
  g_autofree char *expected =
      read_records (input, input->failure != NULL ? input->bytes.length : 0, &relayed_count);

  /* Two threads share the chunks in another way than more do. */
  static guint call_count;
  guint spare_cores = call_count++ % 2 == 0 ? SPARE_CORES : 1;

  msp_cores_lend (spare_cores);
  g_autofree char *actual = read_records (input, chunk_bytes, &relayed_count);
  msp_cores_reclaim (spare_cores);

  g_assert_cmpstr (actual, ==, expected);
  g_assert_cmpint (msp_cores_count_spare (), ==, 0);
  return relayed_count;
}

#define PICK(rand, choices) (choices)[g_rand_int_range (rand, 0, G_N_ELEMENTS (choices))]

/* Some values look like the end of one record and the start of the next. */
static GString *
make_trace (GRand *rand, int record_count, double share_of_decoys)
{
  static const char *const plain[] = { "1.5",         "\"aten::mm\"", "\"a\\n\\u4e2d\\\"\"",
                                       "{\"a\":[1]}", "null",         "\"}{\"" };
  static const char *const decoys[] = { "\"x}, {\"", "[{\"a\":1},{\"a\":2}]",
                                        "\"},{\\\"ph\\\":1},{\"", "{\"k\\ty\":1}" };
  static const char *const commas[] = { ",", ", ", ",\n  ", " ,\r\n" };
  GString *text = g_string_new ("[");

  for (int i = 0; i < record_count; i++)
    g_string_append_printf (text, "%s{\"id\": %d,\"v\":%s}", i > 0 ? PICK (rand, commas) : "", i,
                            g_rand_double (rand) < share_of_decoys ? PICK (rand, decoys)
                                                                   : PICK (rand, plain));
  return g_string_append_c (text, ']');
}

static void
damage (GRand *rand, GString *text)
{
  static const char *const insertions[] = {
    "\"", "\\", ",", "}", "{", "]", "[", "\n", "NaN", "]["
  };
  gssize at = g_rand_int_range (rand, 1, (gint32)text->len);
  gssize lost_bytes = g_rand_boolean (rand) ? 1 : 30;

  if (g_rand_boolean (rand))
    g_string_insert (text, at, PICK (rand, insertions));
  else if (g_rand_boolean (rand))
    g_string_erase (text, at, MIN (lost_bytes, (gssize)text->len - at));
  else
    text->str[at] = '\0';
}

static Input
input_of (const GString *text)
{
  return (Input){ { text->str, text->len }, MSP_DEFAULT_LIMITS };
}

static void
test_a_sound_array_is_shared_only_with_spare_cores (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) text = make_trace (rand, 3000, 0);
  Input input = input_of (text);
  guint64 relayed_count = 0;

  g_assert_cmpuint (assert_reads_alike (&input, 200), >, 2950);
  g_assert_cmpuint (assert_reads_alike (&input, 20000), >, 2000);

  g_free (read_records (&input, 200, &relayed_count));
  g_assert_cmpuint (relayed_count, ==, 0);
}

static void
test_false_cuts_change_nothing (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autoptr (GString) text = make_trace (rand, 100, 0.2);
  Input input = input_of (text);
  guint64 relayed_count = 0;

  for (gsize chunk_bytes = 1; chunk_bytes < 120; chunk_bytes++)
    relayed_count += assert_reads_alike (&input, chunk_bytes);
  g_assert_cmpuint (relayed_count, >, 1000);
}

static void
test_damage_is_counted_and_placed_alike (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (GError) failure = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, "bad CRC");
  guint64 relayed_count = 0;

  for (int round = 0; round < test_rounds (200); round++)
    {
      g_autoptr (GString) text = make_trace (rand, 80, 0.03);

      for (int i = 0; i < round % 5; i++)
        damage (rand, text);
      if (round % 3 == 0)
        g_string_truncate (text, (gsize)g_rand_int_range (rand, 1, (gint32)text->len));

      Input input = input_of (text);
      input.failure = round % 6 == 0 ? failure : NULL;
      relayed_count += assert_reads_alike (&input, (gsize)g_rand_int_range (rand, 30, 300));
    }
  g_assert_cmpuint (relayed_count, >, (guint64)20 * test_rounds (200));
}

static void
test_limits_and_utf16_hold_in_chunks (void)
{
  static const char *const excesses[] = {
    "{\"deep\":[[[[1]]]]},",
    "{\"long\":\"0123456789012345678901234567890123456789012345678901234567890123456789\"},",
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  for (gsize i = 0; i < G_N_ELEMENTS (excesses); i++)
    {
      g_autoptr (GString) text = make_trace (rand, 100, 0);

      g_string_insert (text, strstr (text->str, "{\"id\": 70,") - text->str, excesses[i]);

      Input input = input_of (text);
      input.limits.json_depth = 4;
      input.limits.string_bytes = 64;

      g_autofree char *refusal = read_records (&input, 0, NULL);
      g_assert_nonnull (strstr (refusal, " !!"));
      g_assert_cmpuint (assert_reads_alike (&input, 300), >, 0);

      g_string_truncate (text, text->len - 5);
      input = (Input){ test_encode (text->str, "UTF-16LE"), MSP_DEFAULT_LIMITS };
      g_assert_cmpuint (assert_reads_alike (&input, 300), >, 0);
      g_free ((char *)input.bytes.data);
    }
}

/* Each is a few events long, so it is put between sound ones, where the relay is under way. */
static void
test_hard_cases_read_alike (void)
{
  g_autofree char *folder = msp_test_shared_path ("hard-cases");
  g_autoptr (GDir) files = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autoptr (GString) text = make_trace (rand, 40, 0);
      g_autofree char *content = NULL;

      if (!g_str_has_suffix (name, ".json"))
        continue;
      g_assert_true (g_file_get_contents (path, &content, NULL, NULL));
      text->str[text->len - 1] = ',';
      g_string_append (text, strchr (content, '[') + 1);

      Input input = input_of (text);
      for (gsize chunk_bytes = 100; chunk_bytes < 400; chunk_bytes += 37)
        g_assert_cmpuint (assert_reads_alike (&input, chunk_bytes), >, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json-records/a-sound-array-is-shared-only-with-spare-cores",
                   test_a_sound_array_is_shared_only_with_spare_cores);
  g_test_add_func ("/json-records/false-cuts-change-nothing", test_false_cuts_change_nothing);
  g_test_add_func ("/json-records/damage-is-counted-and-placed-alike",
                   test_damage_is_counted_and_placed_alike);
  g_test_add_func ("/json-records/limits-and-utf16-hold-in-chunks",
                   test_limits_and_utf16_hold_in_chunks);
  g_test_add_func ("/json-records/hard-cases-read-alike", test_hard_cases_read_alike);
  return g_test_run ();
}
