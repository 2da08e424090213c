#include "core/base/config.h"
#include "tests/outputs/support.h"
#include "tests/sql/codes.h"

#define CHINESE "\\p{Han}"

/* The texts of one language alone: a catalogue would fill its gaps from English. */
static GHashTable *
read_texts (const char *language)
{
  g_autofree char *dir = g_build_filename (MSP_SOURCE_ROOT, "config", "messages", language, NULL);
  g_autoptr (GPtrArray) paths = msp_config_list_files (dir);
  GHashTable *texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (JsonObject) part = msp_config_read_object (paths->pdata[i], NULL);
      g_autoptr (GList) ids = json_object_get_members (part);

      for (const GList *id = ids; id != NULL; id = id->next)
        g_hash_table_insert (texts, g_strdup (id->data),
                             g_strdup (json_object_get_string_member (part, id->data)));
    }
  return texts;
}

/* The first group of each match. */
static GPtrArray *
find_all (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *found = g_ptr_array_new_with_free_func (g_free);

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (found, g_match_info_fetch (match, 1));
  return found;
}

static void
complain (const char *what, const char *where)
{
  g_printerr ("%s: %s\n", where, what);
  g_test_fail ();
}

static void
check_is_covered (GHashTable *texts, GHashTable *others)
{
  GHashTableIter iter;
  gpointer id = NULL;
  gpointer text = NULL;

  for (g_hash_table_iter_init (&iter, texts); g_hash_table_iter_next (&iter, &id, &text);)
    {
      const char *other = g_hash_table_lookup (others, id);
      g_autoptr (GPtrArray) fields = find_all ("(\\{\\w+(:[^{}]+)?\\})", text);

      if (other == NULL)
        complain ("one language lacks it", id);
      for (guint i = 0; other != NULL && i < fields->len; i++)
        if (strstr (other, fields->pdata[i]) == NULL)
          complain (fields->pdata[i], id);
    }
}

static void
test_languages_have_the_same_ids_and_fields (void)
{
  g_autoptr (GHashTable) english = read_texts ("en");
  g_autoptr (GHashTable) chinese = read_texts ("zh");

  g_assert_cmpuint (g_hash_table_size (english), >, 100);
  check_is_covered (english, chinese);
  check_is_covered (chinese, english);
}

static guint
check_uses (GHashTable *texts, const char *pattern, const char *prefix, const char *source)
{
  g_autoptr (GPtrArray) names = find_all (pattern, source);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *id = g_strconcat (prefix, names->pdata[i], NULL);

      if (!g_hash_table_contains (texts, id))
        complain ("the source uses it, but it has no text", id);
    }
  return names->len;
}

/* Diagnostic codes are checked with the manual. */
static void
test_ids_in_the_source_have_texts (void)
{
  static const char *const uses[][2] = {
    { "\"(fatal\\.[a-z-]+)\"", "" },
    { "\"(cli\\.[a-z.-]*[a-z])\"", "" },
    { "msp_say \\([^,]+,\\s+\"([a-z.-]+)\",", "report." },
    { "msp_phrase \\([^,]+,\\s+\"([a-z.-]+)\",", "inspect." },
    { "put_heading \\(\\w+, report, \"([a-z-]+)\"", "report.heading." },
    { "\"heading\", \"([a-z-]+)\"", "report.heading." },
    { "\"trace\", \"([a-z-]+)\"", "report.trace." },
    { "(?:VALUES?|FLAG) \\(\"([a-z-]+)\", [0'&]", "cli.option." },
  };
  g_autoptr (GHashTable) texts = read_texts ("en");
  g_autoptr (GHashTable) sources = codes_read_sources (MSP_SOURCE_ROOT);
  g_autoptr (GList) files = g_hash_table_get_values (sources);

  for (guint i = 0; i < G_N_ELEMENTS (uses); i++)
    {
      guint n_found = 0;

      for (const GList *file = files; file != NULL; file = file->next)
        n_found += check_uses (texts, uses[i][0], uses[i][1], file->data);
      if (n_found == 0)
        complain ("the search finds nothing", uses[i][0]);
    }
}

static void
check_sentences (const MspTestRun *run, const char *list, const char *member, GHashTable *texts)
{
  JsonArray *items = json_object_get_array_member (run->report, list);
  gboolean is_chinese = g_str_equal (json_object_get_string_member (run->report, "language"), "zh");

  for (guint i = 0; i < json_array_get_length (items); i++)
    {
      const char *text = json_node_get_string (
          json_object_get_member (json_array_get_object_element (items, i), member));

      if (text == NULL || text[0] == '\0')
        continue;

      g_autoptr (GPtrArray) ids = find_all ("([a-z_]+(\\.[a-z_-]+)+)", text);
      gboolean is_bare = strchr (text, ' ') == NULL && g_str_is_ascii (text);

      if (is_bare || g_regex_match_simple ("\\{\\w+(:[^{}]+)?\\}", text, 0, 0)
          || g_regex_match_simple (CHINESE, text, 0, 0) != is_chinese)
        complain (text, member);
      for (guint k = 0; k < ids->len; k++)
        if (g_hash_table_contains (texts, ids->pdata[k]))
          complain (text, "a raw id");
    }
}

static void
test_faulty_jobs_are_fully_worded (void)
{
  static const char *const languages[] = { "en", "zh" };
  g_autoptr (GHashTable) texts = read_texts ("en");

  for (size_t i = 0; msp_sample_fault_kind (i) != NULL; i++)
    {
      MspSampleOptions options = msp_sample_defaults ();

      options.fault.name = msp_sample_fault_kind (i)->name;
      options.pipeline_parallel =
          msp_sample_fault_kind (i)->target == MSP_SAMPLE_TARGET_STAGE ? 2 : 1;

      g_autofree char *input = write_job (&options, MSP_SAMPLE_TEXT, "job");

      for (guint k = 0; k < G_N_ELEMENTS (languages); k++)
        {
          g_autoptr (MspTestRun) run =
              msp_test_run ("--language", languages[k], "--format", "json,markdown", input, NULL);

          msp_test_assert_exit (run, 0);

          g_autofree char *ticket = read_output (run, "report.md");

          check_sentences (run, "findings", "title", texts);
          check_sentences (run, "findings", "remedy", texts);
          check_sentences (run, "diagnostics", "message", texts);
          check_sentences (run, "plugins", "reason", texts);
          g_assert_false (g_regex_match_simple ("\\{\\w+|report\\.[a-z]", ticket, 0, 0));
        }
    }
}

static void
test_common_errors_follow_the_language (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *foreign = msp_test_write_file (dir, "notes.txt", "hello");
  g_autofree char *ruined = msp_test_write_file (dir, "cut.zip", "PK\003\004cut");
  g_autofree char *cut = msp_test_write_file (
      dir, "t.json",
      "{\"schemaVersion\":1,\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\","
      "\"pid\":0,\"tid\":7,\"ts\":1,\"dur\":4,\"args\":{\"a\":[[[1]]]}},{\"ph\":");
  const char *const cases[][3] = {
    { "-j1", "/nonexistent/input", "不存在" },   { "-j1", foreign, "没有 msprof-host 能读取" },
    { "-j1", ruined, "没有剩余可用" },           { "--strict", cut, "输入已损坏" },
    { "--limit=json-depth=2", cut, "超出限制" }, { "--plugins=nil", cut, "未知插件" },
  };
  g_autoptr (MspTestRun) by_locale = msp_test_run_command (
      (const char *const[]){ "env", "LC_ALL=zh_CN.UTF-8", msp_test_program (), NULL }, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_run ("--language=zh", cases[i][0], cases[i][1], NULL);

      g_assert_cmpint (run->exit_status, >=, 2);
      assert_present (run->err, cases[i][2]);
    }
  assert_present (by_locale->err, "请指定");
}

static void
test_chinese_csv_is_marked_for_excel (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autofree char *input = write_job (&options, MSP_SAMPLE_TEXT, "job");
  g_autoptr (MspTestRun) chinese = msp_test_run ("--language=zh", "--format=csv", input, NULL);
  g_autoptr (MspTestRun) english = msp_test_run ("--format=csv", input, NULL);
  g_autofree char *marked = read_output (chinese, "csv/findings.csv");
  g_autofree char *plain = read_output (english, "csv/findings.csv");

  g_assert_true (g_str_has_prefix (marked, "\357\273\277finding,"));
  g_assert_true (g_str_has_prefix (plain, "finding,"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/languages/have-the-same-ids-and-fields",
                   test_languages_have_the_same_ids_and_fields);
  g_test_add_func ("/languages/ids-in-the-source-have-texts", test_ids_in_the_source_have_texts);
  g_test_add_func ("/languages/faulty-jobs-are-fully-worded", test_faulty_jobs_are_fully_worded);
  g_test_add_func ("/languages/common-errors-follow-the-language",
                   test_common_errors_follow_the_language);
  g_test_add_func ("/languages/chinese-csv-is-marked-for-excel",
                   test_chinese_csv_is_marked_for_excel);
  return g_test_run ();
}
