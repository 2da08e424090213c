/* A plugin that overruns a buffer can spoil what its worker sends. */
#include "core/host/call-results.h"
#include "core/host/protocol.h"
#include "core/host/result-table.h"

enum {
  N_ROUNDS = 3000
};

static GVariant *
spoil (GVariant *message, MspMessageKind kind, GRand *random)
{
  gint32 size_bytes = (gint32)g_variant_get_size (message);
  guchar *data = g_memdup2 (g_variant_get_data (message), size_bytes);

  data[g_rand_int_range (random, 0, size_bytes)] = (guchar)g_rand_int (random);
  if (g_rand_int_range (random, 0, 10) == 0)
    size_bytes = g_rand_int_range (random, 0, size_bytes);

  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size_bytes);

  return msp_message_decode (kind, bytes);
}

static void
assert_sound (MspCell cell)
{
  g_assert_true (cell.type != MSP_TYPE_TEXT || g_utf8_validate (cell.as.text, -1, NULL));
}

static void
test_spoilt_table_is_refused_or_sound (void)
{
  static const MspColumnSpec columns[] = { { "a", MSP_TYPE_TEXT }, { "b", MSP_TYPE_F64, "us" } };
  g_autoptr (MspTableBuilder) builder = msp_table_builder_new ("t", 0, columns, 2);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_accepted = 0;

  for (int i = 0; i < 5; i++)
    msp_table_builder_add_row (builder, (MspCell[]){ msp_text (&"texts"[i]), msp_int (i) }, 2,
                               NULL);

  g_autoptr (GVariant) message = msp_table_builder_end (builder, NULL);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (GVariant) spoilt = spoil (message, MSP_MESSAGE_TABLE, random);
      g_autoptr (MspResultTable) table = msp_result_table_new (spoilt, NULL);

      n_accepted += table != NULL;
      for (guint64 row = 0; table != NULL && row < table->n_rows; row++)
        for (guint column = 0; column < table->n_columns; column++)
          assert_sound (msp_result_table_cell (table, row, column));
    }
  g_assert_cmpuint (n_accepted, >, 0);
  g_assert_cmpuint (n_accepted, <, N_ROUNDS);
}

static void
test_spoilt_results_are_refused_or_sound (void)
{
  g_autoptr (GVariant) message = g_variant_parse (
      G_VARIANT_TYPE (MSP_WIRE_DONE),
      "(0, '', [], [(1, 0, 'a.b', 'subject', nothing, nothing, 'title', nothing, (2, 5, ''),"
      " [('name', (4, 0, 'text'))], [1, 2], [])], [(1, 'code', nothing, [])],"
      " [(1, 'a/b', [], [1, 2], nothing, nothing)], [(1, 0, 'a.c', 't', nothing, nothing, 'y', "
      "nothing, nothing, "
      "['v'], [])])",
      NULL, NULL, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  guint n_accepted = 0;

  for (int round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (MspOutcome) call = msp_outcome_new ("a", NULL);
      g_autoptr (GVariant) spoilt = spoil (message, MSP_MESSAGE_DONE, random);

      if (!msp_call_results_finish (call, spoilt, 0, NULL))
        continue;
      n_accepted++;
      for (guint i = 0; i < call->findings->len; i++)
        {
          const MspFinding *finding = call->findings->pdata[i];

          g_assert_cmpuint (finding->severity, <=, MSP_SEVERITY_HIGH);
          assert_sound (msp_text (finding->id));
          for (guint32 j = 0; j < finding->n_evidence; j++)
            assert_sound (finding->evidence[j].value);
        }
    }
  g_assert_cmpuint (n_accepted, >, 0);
  g_assert_cmpuint (n_accepted, <, N_ROUNDS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/messages/spoilt-table-is-refused-or-sound",
                   test_spoilt_table_is_refused_or_sound);
  g_test_add_func ("/messages/spoilt-results-are-refused-or-sound",
                   test_spoilt_results_are_refused_or_sound);
  return g_test_run ();
}
