/* The survey for people: about one screen, for two ranks or two thousand. */
#include "core/report/text.h"
#include "core/cli/inspect/phrases.h"

#define LABEL_WIDTH 12

typedef struct {
  const MspSurvey *survey;
  const MspTerminal *terminal;
} Page;

static void
put_heading (const Page *page, const char *name, const MspField *fields, guint32 n_fields)
{
  g_autofree char *text = msp_phrase (page->survey, name, fields, n_fields);

  msp_terminal_write_paragraph (page->terminal, "", TRUE, text);
}

/* Takes over @text, and passes over NULL. */
static void
put_line (const Page *page, const char *lead, char *text)
{
  if (text != NULL)
    msp_terminal_write_paragraph (page->terminal, lead, FALSE, text);
  g_free (text);
}

/* Not wrapped, so that the path can be copied. */
static void
put_source (const Page *page, const char *lead, const MspCaptureSurvey *capture)
{
  g_autofree char *source = msp_phrase_source (capture);
  g_autofree char *safe = msp_text_neutralize (source);

  fprintf (page->terminal->stream, "%s%s\n", lead, safe);
}

static char *
pad_label (const Page *page, const char *name)
{
  const char *label = msp_phrase_word (page->survey, "label", name);

  return g_strdup_printf ("  %s%*s", label, MAX (LABEL_WIDTH - (int)msp_text_width (label), 1), "");
}

static void
put_labelled (const Page *page, const char *name, char *text)
{
  g_autofree char *lead = pad_label (page, name);

  put_line (page, lead, text);
}

static void
put_captures (const Page *page)
{
  const MspSurvey *survey = page->survey;

  put_heading (page, "heading.captures", MSP_FIELDS ({ "count", msp_int (survey->captures->len) }));
  for (guint i = 0; i < survey->captures->len; i++)
    {
      const MspCaptureSurvey *capture = survey->captures->pdata[i];
      g_autofree char *lead =
          g_strdup_printf ("%c%3d  ", capture == survey->target ? '*' : ' ', capture->number);
      g_autofree char *time = msp_phrase_time (survey, capture);
      g_autofree char *ranks = msp_phrase_ranks (survey, capture);
      g_autofree char *steps = msp_phrase_steps (survey, capture->steps);
      g_autofree char *format = msp_phrase_fact (survey, capture, "format");

      put_line (
          page, lead,
          msp_phrase (survey, "capture",
                      MSP_FIELDS ({ "time", msp_text (time) }, { "ranks", msp_text (ranks) },
                                  { "steps", msp_text (steps) }, { "format", msp_text (format) })));
      put_source (page, "      ", capture);
    }
  fputc ('\n', page->terminal->stream);
}

static void
put_target (const Page *page)
{
  const MspSurvey *survey = page->survey;
  const MspCaptureSurvey *target = survey->target;
  g_autofree char *source_label = pad_label (page, "source");

  put_heading (page, "heading.capture", MSP_FIELDS ({ "capture", msp_int (target->number) }));
  put_source (page, source_label, target);
  put_labelled (page, "time", msp_phrase_time (survey, target));
  put_labelled (page, "ranks", msp_phrase_ranks (survey, target));
  put_labelled (page, "steps", msp_phrase_fact (survey, target, "steps"));
  put_labelled (page, "format", msp_phrase_fact (survey, target, "format"));
  for (const char *const *fact = msp_survey_facts; *fact != NULL; fact++)
    put_labelled (page, *fact, msp_phrase_fact (survey, target, *fact));
  put_labelled (page, "damage", msp_phrase_damage (survey));
}

static void
put_count (const Page *page, MspTableId table)
{
  const GPtrArray *profiles = page->survey->target->profiles;
  gint64 total = 0;
  gint64 least = G_MAXINT64;
  gint64 most = 0;

  for (guint i = 0; i < profiles->len; i++)
    {
      gint64 count =
          (gint64)msp_block_row_count (msp_survey_block (page->survey, profiles->pdata[i]), table);

      total += count;
      least = MIN (least, count);
      most = MAX (most, count);
    }
  if (total == 0)
    return;

  g_autofree char *spread =
      msp_phrase (page->survey, least == most ? "each" : "each-between",
                  MSP_FIELDS ({ "least", msp_int (least) }, { "most", msp_int (most) }));

  fprintf (page->terminal->stream, "  %-20s%12" G_GINT64_FORMAT "%s%s\n",
           msp_table_schema (table)->name, total, profiles->len > 1 ? "  " : "",
           profiles->len > 1 ? spread : "");
}

static void
add_item (GString *list, const char *item)
{
  g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", item);
}

/* Takes over @list, and passes over an empty one. */
static void
put_list (const Page *page, const char *name, GString *list)
{
  if (list->len > 0)
    put_line (page, "  ",
              msp_phrase (page->survey, name, MSP_FIELDS ({ "list", msp_text (list->str) })));
  g_string_free (list, TRUE);
}

static gboolean
is_everywhere (const MspSurvey *survey, const MspShortage *shortage)
{
  return shortage->lacking->len == survey->target->profiles->len;
}

static void
put_missing (const Page *page, const MspShortage *need, const char *lead)
{
  const MspSurvey *survey = page->survey;
  g_autofree char *who = msp_phrase_profiles (survey, need->lacking);

  put_line (
      page, lead,
      msp_phrase (
          survey, is_everywhere (survey, need) ? "missing" : "missing-in",
          MSP_FIELDS ({ "data", msp_text (msp_phrase_word (survey, "data", need->name)) },
                      { "enables", msp_text (msp_phrase_word (survey, "enables", need->name)) },
                      { "who", msp_text (who) })));
}

/* Each piece of advice once, after all that it would bring. Empties @missing. */
static void
put_advice (const Page *page, GPtrArray *missing)
{
  while (missing->len > 0)
    {
      const MspShortage *first = g_ptr_array_remove_index (missing, 0);

      put_missing (page, first, "  - ");
      for (guint i = 0; i < missing->len;)
        if (g_strcmp0 (((const MspShortage *)missing->pdata[i])->advice, first->advice) == 0)
          put_missing (page, g_ptr_array_remove_index (missing, i), "    ");
        else
          i++;
      put_line (page, "      -> ", g_strdup (first->advice));
    }
}

static void
put_needs (const Page *page)
{
  const MspSurvey *survey = page->survey;
  g_autoptr (GPtrArray) missing = g_ptr_array_new ();
  GString *present = g_string_new (NULL);
  GString *beyond_reach = g_string_new (NULL);

  for (guint i = 0; i < survey->needs->len; i++)
    {
      MspShortage *need = survey->needs->pdata[i];

      if (need->lacking->len == 0)
        add_item (present, msp_phrase_word (survey, "data", need->name));
      else if (need->advice == NULL && is_everywhere (survey, need))
        add_item (beyond_reach, msp_phrase_word (survey, "data", need->name));
      else
        g_ptr_array_add (missing, need);
    }
  put_heading (page, "heading.data", NULL, 0);
  put_list (page, "present", present);
  put_list (page, "beyond-reach", beyond_reach);
  if (missing->len == 0)
    return;
  fputc ('\n', page->terminal->stream);
  put_heading (page, "heading.missing", NULL, 0);
  put_advice (page, missing);
}

/* What stands in the analyzer's way, without its name. */
static char *
say_prospect (const MspSurvey *survey, const MspAnalyzerSurvey *analyzer)
{
  static const char *const names[] = { "possible", "partial", "no-baseline", "impossible" };
  GString *text = g_string_new (msp_phrase_word (survey, "prospect", names[analyzer->prospect]));

  if (analyzer->obstacle != NULL)
    g_string_append_printf (text, " %s", analyzer->obstacle);
  for (guint i = 0; analyzer->obstacle == NULL && i < analyzer->shortages->len; i++)
    {
      const MspShortage *table = analyzer->shortages->pdata[i];
      g_autofree char *who = msp_phrase_profiles (survey, table->lacking);
      g_autofree char *lack =
          msp_phrase (survey, is_everywhere (survey, table) ? "no-table" : "no-table-in",
                      MSP_FIELDS ({ "table", msp_text (table->name) }, { "who", msp_text (who) }));

      g_string_append_printf (text, " %s %s", lack,
                              table->advice != NULL ? table->advice
                                                    : msp_phrase_word (survey, "collect", "never"));
    }
  return g_string_free (text, FALSE);
}

/* Analyzers with the same prospect share a line. */
static void
put_analyzers (const Page *page)
{
  const GPtrArray *analyzers = page->survey->analyzers;
  g_autoptr (GPtrArray) prospects = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < analyzers->len; i++)
    g_ptr_array_add (prospects, say_prospect (page->survey, analyzers->pdata[i]));
  put_heading (page, "heading.analyzers", NULL, 0);
  for (MspProspect prospect = 0; prospect <= MSP_PROSPECT_IMPOSSIBLE; prospect++)
    for (guint i = 0; i < analyzers->len; i++)
      {
        g_autoptr (GString) names = g_string_new (NULL);
        guint first = 0;

        g_ptr_array_find_with_equal_func (prospects, prospects->pdata[i], g_str_equal, &first);
        if (first < i || ((const MspAnalyzerSurvey *)analyzers->pdata[i])->prospect != prospect)
          continue;
        for (guint other = i; other < analyzers->len; other++)
          if (g_str_equal (prospects->pdata[other], prospects->pdata[i]))
            add_item (names, ((const MspAnalyzerSurvey *)analyzers->pdata[other])->info->name);
        put_line (page, "  - ",
                  g_strdup_printf ("%s: %s", names->str, (char *)prospects->pdata[i]));
      }
}

void
msp_survey_write_text (const MspSurvey *self, const MspTerminal *terminal)
{
  const Page page = { self, terminal };

  if (self->captures->len > 1)
    put_captures (&page);
  put_target (&page);
  fputc ('\n', terminal->stream);
  put_heading (&page, "heading.rows", NULL, 0);
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    put_count (&page, table);
  fputc ('\n', terminal->stream);
  put_needs (&page);
  fputc ('\n', terminal->stream);
  put_analyzers (&page);
}
