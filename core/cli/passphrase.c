#include "core/cli/passphrase.h"

#include "core/base/error-text.h"
#include "core/report/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_PASSPHRASE_BYTES 1024

static char *
read_line (FILE *file)
{
  char line[MAX_PASSPHRASE_BYTES];

  if (fgets (line, sizeof line, file) == NULL)
    return NULL;

  const char *start =
      line + (g_str_has_prefix (line, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);
  return g_strndup (start, strcspn (start, "\r\n"));
}

gboolean
msp_passphrase_read (MspPassphrase *self, const char *path, GError **error)
{
  if (path == NULL)
    return TRUE;

  FILE *file = fopen (path, "re");
  const char *cause = file == NULL ? g_strerror (errno) : "it has no text in its first line";

  if (file != NULL)
    {
      self->text = read_line (file);
      self->is_settled = TRUE;
      fclose (file);
    }
  if (self->text != NULL && self->text[0] != '\0')
    return TRUE;

  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--passphrase-file: %s: %s", path, cause);
  return FALSE;
}

/* Aliases are settled only once all is read, so a hidden path has none yet. */
static char *
word_question (const MspPassphrase *self, const char *archive_path)
{
  g_autofree char *path = msp_text_neutralize (archive_path);

  return self->hides_path
             ? msp_error_text ("cli.passphrase-redacted", NULL, 0)
             : msp_error_text ("cli.passphrase", MSP_FIELDS ({ "path", msp_text (path) }));
}

/* Ctrl-C ends the line instead of the program, so that the echo is back on before we stop. */
static char *
ask (FILE *terminal, const char *question)
{
  struct termios usual;

  if (tcgetattr (fileno (terminal), &usual) != 0)
    return NULL;

  struct termios quiet = usual;
  char line[MAX_PASSPHRASE_BYTES];
  quiet.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
  quiet.c_cc[VEOL] = usual.c_cc[VINTR];
  tcsetattr (fileno (terminal), TCSANOW, &quiet);
  fprintf (stderr, "\r\033[K%s ", question);

  gssize length = read (fileno (terminal), line, sizeof line);
  tcsetattr (fileno (terminal), TCSANOW, &usual);
  fputc ('\n', stderr);
  if (length > 0 && (cc_t)line[length - 1] == usual.c_cc[VINTR])
    raise (SIGINT);
  return length > 0 ? g_strndup (line, (gsize)length - (line[length - 1] == '\n')) : NULL;
}

const char *
msp_passphrase_get (const char *archive_path, gpointer passphrase)
{
  MspPassphrase *self = passphrase;
  FILE *terminal = !self->is_settled && isatty (STDERR_FILENO) ? fopen ("/dev/tty", "re") : NULL;

  self->is_settled = TRUE;
  if (terminal != NULL)
    {
      g_autofree char *question = word_question (self, archive_path);

      self->text = ask (terminal, question);
      fclose (terminal);
    }
  return self->text;
}
