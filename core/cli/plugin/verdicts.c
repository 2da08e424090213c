#include "core/cli/plugin/verdicts.h"

#include "core/report/terminal.h"
#include "core/report/text.h"

#define WORD_COLUMNS 8

static void
print_line (MspVerdicts *self, const char *word_id, const char *name, const MspField *fields,
            guint32 n_fields)
{
  MspTerminal terminal = msp_terminal_detect (stdout);
  const char *known_word = msp_catalogue_lookup (self->catalogue, word_id);
  const char *word = known_word != NULL ? known_word : word_id;
  g_autofree char *id = g_strconcat ("kit.check.", name, NULL);
  g_autofree char *text = msp_catalogue_format (self->catalogue, id, fields, n_fields);
  g_autofree char *line = g_strconcat (self->check, text != NULL ? ": " : NULL, text, NULL);
  g_autofree char *lead =
      g_strdup_printf ("  %s%*s", word, MAX (WORD_COLUMNS - (int)msp_text_width (word), 1), "");

  msp_terminal_write_paragraph (&terminal, lead, FALSE, line);
  fflush (stdout);
  self->n_check_lines++;
}

void
msp_verdicts_begin (MspVerdicts *self, const char *check)
{
  self->check = check;
  self->n_check_lines = 0;
}

void
msp_verdicts_fail (MspVerdicts *self, const char *name, const MspField *fields, guint32 n_fields)
{
  print_line (self, "kit.word.fail", name, fields, n_fields);
  self->n_problems++;
}

void
msp_verdicts_leave_untried (MspVerdicts *self, const char *name, const MspField *fields,
                            guint32 n_fields)
{
  print_line (self, "kit.word.untried", name, fields, n_fields);
  self->n_untried++;
}

void
msp_verdicts_remark (MspVerdicts *self, const char *name, const MspField *fields, guint32 n_fields)
{
  print_line (self, "kit.word.ok", name, fields, n_fields);
}

void
msp_verdicts_end (MspVerdicts *self)
{
  if (self->n_check_lines == 0)
    print_line (self, "kit.word.ok", NULL, NULL, 0);
}
