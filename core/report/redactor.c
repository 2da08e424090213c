#include "core/report/redactor.h"

#include "core/readers/layout.h"

#include <string.h>

/* Folders that a profiler names, which tell the rank or the device. */
#define KEPT_FOLDERS                                                                               \
  "ASCEND_PROFILER_OUTPUT|FRAMEWORK|PROF_*|mindstudio_profiler_output|*_ascend_pt|*_ascend_ms|"    \
  "msprof-report|msprof-export|cluster_analysis_output|.|.."
/* These name nobody, and as words they mean something else. */
#define COMMON_NAMES                                                                               \
  "root|user|admin|test|data|work|model|train|main|host|node|worker|master|rank|device|localhost|" \
  "torch|python|Ascend"
#define MIN_NUMBER_DIGITS 6

#define PART "[^\\s/\\\\\"'`<>|:;,()\\[\\]=]+"
#define ROOT "(?<![\\w.)\\]/\\\\<*%-])(?:~[\\w-]*|\\.\\.?|[A-Za-z]:)?[/\\\\]"
/* In turn: a frame, whose folders may hold blanks; an absolute path; a relative one, which is told
 * from a kernel's name by its extension. */
#define PATH                                                                                       \
  ROOT "[^\\s/][^\\n:;\"'<>]{0,1000}?\\.py(?=[(:]\\d)|" ROOT "(?:" PART "[/\\\\]+)+(?:" PART ")?|" \
       "(?<![^\\s\"'`<>|:;,()\\[\\]=])(?:" PART "[/\\\\]){1,64}" PART                              \
       "\\.(?:py|pyc|so|c|cc|cpp|cu|h|sh|json|csv|db)\\b"
#define OCTET "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)"
#define HEX "[0-9A-Fa-f]"
/* IPv4, MAC, IPv6 in full, IPv6 shortened (but not `c10d::add`), and e-mail. */
#define ADDRESS                                                                                    \
  "(?<![0-9A-Za-z.])(?:" OCTET "\\.){3}" OCTET "(?!\\.?\\d)|"                                      \
  "(?<![\\w:])(?:(?:" HEX "{2}:){5}" HEX "{2}|(?:" HEX "{1,4}:){7}" HEX "{1,4}|"                   \
  "[2fF]" HEX "{3}(?::" HEX "{1,4}){0,6}::(?:" HEX "{1,4}:){0,6}" HEX "{1,4})(?![0-9A-Za-z])|"     \
  "(?<![\\w.+-])[\\w.+-]+@(?:[\\w-]+\\.)+(?:com|cn|org|net|edu|io)\\b"
#define URL "(?<![A-Za-z])[a-z][a-z0-9]*://[^\\s\"'`<>,;()]+"

/* Profilers name their output after the host and the process. */
#define HOST_IN_NAME "^(.+)_\\d+(?:_\\d{14,}_ascend_(?:pt|ms)|\\.\\d+\\.pt\\.trace\\.json.*)$"
#define USER_IN_PATH "(?:^~|(?:^|/)(?:home\\d*|Users)/)([^/]+)"

struct MspRedactor {
  GHashTable *numbers[MSP_N_SECRET_KINDS]; /* an original to the number in its alias */
  GHashTable *names;                       /* a user or host to its kind */
  gsize longest_name;
  GPtrArray *libraries;
  GHashTable *given_paths; /* as many as there are ranks, after a shell's `*` */
  GArray *given_lengths;   /* gsize: the distinct lengths of those */
  GRegex *secret;
  GRegex *host_in_name;
  GRegex *user_in_path;
};

enum {
  GROUP_URL = 1,
  GROUP_PATH,
};

static GRegex *
compile (const char *pattern)
{
  return g_regex_new (pattern, G_REGEX_OPTIMIZE, 0, NULL);
}

MspRedactor *
msp_redactor_new (void)
{
  MspRedactor *self = g_new0 (MspRedactor, 1);

  for (guint kind = 0; kind < MSP_N_SECRET_KINDS; kind++)
    self->numbers[kind] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->libraries = g_ptr_array_new_with_free_func (g_free);
  self->given_paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->given_lengths = g_array_new (FALSE, FALSE, sizeof (gsize));
  self->secret = compile ("(" URL ")|(" PATH ")|" ADDRESS);
  self->host_in_name = compile (HOST_IN_NAME);
  self->user_in_path = compile (USER_IN_PATH);
  return self;
}

void
msp_redactor_free (MspRedactor *self)
{
  for (guint kind = 0; kind < MSP_N_SECRET_KINDS; kind++)
    g_hash_table_unref (self->numbers[kind]);
  g_hash_table_unref (self->names);
  g_ptr_array_unref (self->libraries);
  g_hash_table_unref (self->given_paths);
  g_array_unref (self->given_lengths);
  g_regex_unref (self->secret);
  g_regex_unref (self->host_in_name);
  g_regex_unref (self->user_in_path);
  g_free (self);
}

void
msp_redactor_add_library (MspRedactor *self, const char *pattern)
{
  g_ptr_array_add (self->libraries, g_strdup (pattern));
}

void
msp_redactor_add_path (MspRedactor *self, const char *path)
{
  if (path == NULL || strchr (path, '/') == NULL)
    return;

  char *valid = g_utf8_make_valid (path, -1);

  for (gsize end = strlen (valid); end > 0 && valid[end - 1] == '/'; end--)
    valid[end - 1] = '\0';
  g_free (msp_redact_path (self, valid));

  gsize length = strlen (valid);
  gboolean needs_length = strchr (valid, '/') != NULL;

  g_hash_table_add (self->given_paths, valid);
  for (guint i = 0; i < self->given_lengths->len; i++)
    needs_length &= g_array_index (self->given_lengths, gsize, i) != length;
  if (needs_length)
    g_array_append_val (self->given_lengths, length);
}

static guint
number_of (MspRedactor *self, MspSecretKind kind, const char *original)
{
  GHashTable *numbers = self->numbers[kind];

  if (!g_hash_table_contains (numbers, original))
    g_hash_table_insert (numbers, g_strdup (original),
                         GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, original));
}

static void
append_alias (MspRedactor *self, GString *out, MspSecretKind kind, const char *original)
{
  static const char *const kinds[] = { "folder", "user", "host", "address" };

  g_string_append_printf (out, "%s-%u", kinds[kind], number_of (self, kind, original));
}

static gboolean
is_kept_folder (const char *name)
{
  gsize stem = strspn (name, "abcdefghijklmnopqrstuvwxyz_");
  g_autofree char *word = g_strndup (name, stem);

  return msp_name_matches (name, KEPT_FOLDERS)
         || (msp_name_matches (word, "rank|rank_|device_") && name[stem] != '\0'
             && strspn (name + stem, "0123456789") == strlen (name + stem));
}

void
msp_redactor_add_name (MspRedactor *self, MspSecretKind kind, const char *name)
{
  gsize length = strlen (name);
  gboolean is_number = strspn (name, "0123456789") == length;

  if (length < (is_number ? MIN_NUMBER_DIGITS : 2) || msp_name_matches (name, COMMON_NAMES)
      || g_hostname_is_ip_address (name))
    return;
  /* A worker may be named `rank0`, which hides nothing and tells the rank. */
  if (is_kept_folder (name))
    return;
  /* The greater kind wins, whichever came first. */
  kind = MAX (kind, GPOINTER_TO_UINT (g_hash_table_lookup (self->names, name)));
  g_hash_table_insert (self->names, g_strdup (name), GUINT_TO_POINTER (kind));
  self->longest_name = MAX (self->longest_name, length);
  number_of (self, kind, name);
}

void
msp_redactor_renumber (MspRedactor *self)
{
  for (guint kind = 0; kind < MSP_N_SECRET_KINDS; kind++)
    {
      g_autoptr (GList) originals =
          g_list_sort (g_hash_table_get_keys (self->numbers[kind]), (GCompareFunc)strcmp);
      guint number = 0;

      g_hash_table_steal_all (self->numbers[kind]);
      for (const GList *item = originals; item != NULL; item = item->next)
        g_hash_table_insert (self->numbers[kind], item->data, GUINT_TO_POINTER (++number));
    }
}

/* Appends the alias of the longest name that @text starts with, and returns that name's length. */
static gsize
replace_name (MspRedactor *self, GString *out, const char *text, gsize length)
{
  g_autofree char *word = g_strndup (text, MIN (length, self->longest_name));

  for (gsize end = strlen (word); end > 0; end--)
    {
      if (end < length && g_ascii_isalnum (text[end]))
        continue;
      word[end] = '\0';

      MspSecretKind kind = GPOINTER_TO_UINT (g_hash_table_lookup (self->names, word));

      if (kind != MSP_SECRET_FOLDER)
        {
          append_alias (self, out, kind, word);
          return end;
        }
    }
  return 0;
}

static void
append_words (MspRedactor *self, GString *out, const char *text, gsize length)
{
  for (gsize i = 0; i < length;)
    {
      gboolean starts_word = i == 0 || !g_ascii_isalnum (text[i - 1]);
      gsize n_replaced = starts_word ? replace_name (self, out, text + i, length - i) : 0;

      if (n_replaced == 0)
        g_string_append_c (out, text[i++]);
      i += n_replaced;
    }
}

static void
learn_name (MspRedactor *self, const GRegex *regex, MspSecretKind kind, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return;

  g_autofree char *name = g_match_info_fetch (match, 1);

  msp_redactor_add_name (self, kind, name);
}

static gboolean
is_of_library (const MspRedactor *self, const char *path)
{
  for (guint i = 0; i < self->libraries->len; i++)
    if (g_pattern_match_simple (self->libraries->pdata[i], path))
      return TRUE;
  return FALSE;
}

/* How many of the @count parts of @path, from the start, become one alias. */
static guint
count_hidden_parts (const MspRedactor *self, const char *path, char **parts, guint count)
{
  const char *tail = path + strlen (path);

  for (guint i = count - 1; i > 0; i--)
    {
      tail -= strlen (parts[i]) + 1;
      if (is_of_library (self, tail))
        return i;
    }
  if (is_of_library (self, path))
    return 0;

  guint n_hidden = count - 1;

  while (n_hidden > 0 && is_kept_folder (parts[n_hidden - 1]))
    n_hidden--;
  return n_hidden == 1 && parts[0][0] == '\0' ? 0 : n_hidden;
}

static void append_text (MspRedactor *self, GString *out, const char *text, gsize length);

static void
append_path (MspRedactor *self, GString *out, const char *text)
{
  g_autofree char *path = g_strdelimit (g_strdup (text), "\\", '/');
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  guint count = g_strv_length (parts);
  guint n_hidden = count > 0 ? count_hidden_parts (self, path, parts, count) : 0;
  gsize hidden_length = 0;

  learn_name (self, self->user_in_path, MSP_SECRET_USER, path);
  for (guint i = 0; i < count; i++)
    {
      learn_name (self, self->host_in_name, MSP_SECRET_HOST, parts[i]);
      hidden_length += i < n_hidden ? strlen (parts[i]) + 1 : 0;
    }
  if (n_hidden > 0)
    {
      path[hidden_length - 1] = '\0';
      append_alias (self, out, MSP_SECRET_FOLDER, path);
    }
  for (guint i = n_hidden; i < count; i++)
    {
      g_string_append (out, i > 0 ? "/" : "");
      append_text (self, out, parts[i], strlen (parts[i]));
    }
}

static gboolean
has_group (const GMatchInfo *match, int group)
{
  int start = -1;

  return g_match_info_fetch_pos (match, group, &start, NULL) && start >= 0;
}

static void
append_text (MspRedactor *self, GString *out, const char *text, gsize length)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GError) error = NULL;
  int done = 0;

  for (g_regex_match_full (self->secret, text, (gssize)length, 0, 0, &match, &error);
       error == NULL && g_match_info_matches (match); g_match_info_next (match, &error))
    {
      g_autofree char *found = g_match_info_fetch (match, 0);
      int start = 0;
      int end = 0;

      g_match_info_fetch_pos (match, 0, &start, &end);
      append_words (self, out, text + done, (gsize)(start - done));
      if (has_group (match, GROUP_PATH))
        append_path (self, out, found);
      else
        append_alias (self, out, MSP_SECRET_ADDRESS, found);
      done = end;
    }
  /* What could not be searched must not be shown. */
  if (error != NULL)
    g_string_append (out, "…");
  else
    append_words (self, out, text + done, length - (gsize)done);
}

/* How far a path of the user's goes on from the start of @text; 0 if none starts there. */
static gsize
reach_of_given_path (const MspRedactor *self, const char *text)
{
  gsize reach = 0;

  for (guint i = 0; i < self->given_lengths->len; i++)
    {
      gsize length = g_array_index (self->given_lengths, gsize, i);

      if (strnlen (text, length) < length || memchr (text, '/', length) == NULL)
        continue;

      g_autofree char *start = g_strndup (text, length);

      if (g_hash_table_contains (self->given_paths, start))
        reach = MAX (reach, length + strcspn (text + length, " :;,'\"\n"));
    }
  return reach;
}

/* The first path of the user's in @text, and the length up to which it goes on; or NULL. */
static const char *
find_given_path (const MspRedactor *self, const char *text, gsize *length)
{
  for (const char *word = text; *word != '\0'; word += *word != '\0')
    {
      *length = reach_of_given_path (self, word);
      if (*length > 0)
        return word;
      word += strcspn (word, " '\"=");
    }
  return NULL;
}

char *
msp_redact_text (MspRedactor *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *out = g_string_new (NULL);
  const char *rest = valid;
  gsize length = 0;

  for (const char *given; (given = find_given_path (self, rest, &length)) != NULL;)
    {
      g_autofree char *path = g_strndup (given, length);

      append_text (self, out, rest, (gsize)(given - rest));
      append_path (self, out, path);
      rest = given + length;
    }
  append_text (self, out, rest, strlen (rest));
  return g_string_free (out, FALSE);
}

char *
msp_redact_path (MspRedactor *self, const char *path)
{
  g_autofree char *valid = g_utf8_make_valid (path, -1);
  GString *out = g_string_new (NULL);

  append_path (self, out, valid);
  return g_string_free (out, FALSE);
}
