/* Completion and the man page. */
#include "tests/support/run.h"

#include <string.h>

/* The answer for @line, whose words are between single spaces, without the descriptions. */
static char *
complete (const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, msp_test_program ());
  g_strv_builder_add (builder, "auto-completion");
  g_strv_builder_add (builder, "--complete");
  for (char **word = words; *word != NULL; word++)
    g_strv_builder_add (builder, g_str_equal (*word, "VENDOR") ? PROBE_DIR : *word);

  g_auto (GStrv) command = g_strv_builder_end (builder);
  g_autoptr (MspTestRun) run = msp_test_run_command ((const char *const *)command, NULL);
  g_autoptr (GRegex) line_end = g_regex_new ("(\t.*)?\n", 0, 0, NULL);

  msp_test_assert_exit (run, 0);
  return g_strchomp (g_regex_replace_literal (line_end, run->out, -1, 0, " ", 0, NULL));
}

static void
test_candidates (void)
{
  static const char *const cases[][2] = {
    { "msprof-host c", "files capture cluster compare" },
    { "msprof-host plugin ", "words list new check" },
    { "msprof-host advisor s", "words schedule" },
    { "msprof-host --plug", "words --plugins --plugin-path" },
    { "msprof-host sql a.zip --sch", "words --schema" },
    { "msprof-host plugin check --ba", "words --baseline" },
    { "msprof-host plugin new --ba", "words" },
    { "msprof-analyze --rank_", "words --rank_list" },
    { "msprof-host -o ", "folders" },
    { "msprof-host --baseline=", "files" },
    { "msprof-host --strict ", "files" },
    { "msprof-host -- --pl", "files" },
    { "msprof-host --language ", "words en zh" },
    { "msprof-host inspect --format ", "words text json" },
    { "msprof-host --plugins=advisor,adv", "list --plugins=advisor,advisor-files" },
    { "msprof-host --plugins prob", "list" },
    { "msprof-host --plugin-path VENDOR --plugins compare,prob", "list compare,probe" },
    { "msprof-host --plugin-path VENDOR --set prob", "stems probe." },
    { "msprof-host --plugin-path VENDOR --set probe.", "stems probe.cost_us=" },
    { "msprof-host --set advisor.severity.h", "stems advisor.severity.high_share=" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *answer = complete (cases[i][0]);

      g_test_message ("%s", cases[i][0]);
      g_assert_cmpstr (answer, ==, cases[i][1]);
    }
}

/* Completion has lists of its own for these. The refusal of a wrong value names the true ones. */
static void
test_listed_values_are_the_accepted_ones (void)
{
  static const char *const flags[] = { "--format", "--fail-on" };

  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    {
      g_autofree char *line = g_strdup_printf ("msprof-host %s ", flags[i]);
      g_autofree char *answer = complete (line);
      g_auto (GStrv) values = g_strsplit (strchr (answer, ' ') + 1, " ", -1);
      g_autoptr (MspTestRun) run = msp_test_run (flags[i], "wrong", "absent", NULL);

      msp_test_assert_exit (run, 2);
      g_assert_cmpuint (g_strv_length (values), >=, 4);
      for (char **value = values; *value != NULL; value++)
        g_assert_nonnull (strstr (run->err, *value));
    }
}

static MspTestRun *
run_auto_completion (const char *shell)
{
  return msp_test_run_command (
      (const char *[]){ msp_test_program (), "auto-completion", shell, NULL }, NULL);
}

static void
test_scripts_are_printed (void)
{
  g_autoptr (MspTestRun) advice = run_auto_completion (NULL);
  g_autoptr (MspTestRun) bash = run_auto_completion ("bash");
  g_autoptr (MspTestRun) zsh = run_auto_completion ("zsh");
  g_autoptr (MspTestRun) fish = run_auto_completion ("fish");

  msp_test_assert_exit (advice, 0);
  g_assert_nonnull (strstr (advice->out, "source <(msprof-host auto-completion bash)"));
  g_assert_nonnull (strstr (bash->out, "\ncomplete -F"));
  g_assert_true (g_str_has_prefix (zsh->out, "#compdef msprof-host"));
  msp_test_assert_exit (fish, 2);
  g_assert_cmpstr (fish->out, ==, "");
}

static char *
escape_dashes (const char *format_start, const char *word, const char *format_end)
{
  GString *text = g_string_new (word);

  g_string_replace (text, "-", "\\-", 0);
  g_string_prepend (text, format_start);
  return g_string_free (g_string_append (text, format_end), FALSE);
}

/* The page is made by a script that reads --help, and would silently lose what it misreads. */
static void
assert_page_has_command (const char *page, const char *command)
{
  g_autofree char *heading = g_str_equal (command, "analyze")
                                 ? g_strdup (".SH OPTIONS\n")
                                 : escape_dashes (".SS \"", command, "\"\n");
  g_autofree char *line = g_strdup_printf ("msprof-host %s --", command);
  g_autofree char *answer = complete (line);
  g_auto (GStrv) flags = g_strsplit (strchr (answer, ' ') + 1, " ", -1);
  const char *start = strstr (page, heading);

  g_test_message ("%s", command);
  g_assert_nonnull (start);

  g_autofree char *section = g_strndup (start, (gsize)(strstr (start, "\n.S") - start));

  g_assert_true (g_strv_contains ((const char *const *)flags, "--help"));
  for (char **flag = flags; *flag != NULL; flag++)
    {
      g_autofree char *spelling = escape_dashes ("", *flag, "\\fR");

      g_assert_nonnull (strstr (section, spelling));
    }
}

static void
test_man_page_has_every_flag (void)
{
  g_autofree char *answer = complete ("msprof-host ");
  g_auto (GStrv) commands = g_strsplit (strchr (answer, ' ') + 1, " ", -1);
  g_autofree char *page = NULL;

  g_assert_true (g_file_get_contents (MAN_PAGE, &page, NULL, NULL));
  g_assert_true (g_str_is_ascii (page));
  g_assert_true (g_strv_contains ((const char *const *)commands, "watch"));
  for (char **command = commands; *command != NULL; command++)
    assert_page_has_command (page, *command);
  assert_page_has_command (page, "plugin check");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/completion/candidates", test_candidates);
  g_test_add_func ("/completion/listed-values-are-the-accepted-ones",
                   test_listed_values_are_the_accepted_ones);
  g_test_add_func ("/completion/scripts-are-printed", test_scripts_are_printed);
  g_test_add_func ("/man-page/has-every-flag", test_man_page_has_every_flag);
  return g_test_run ();
}
