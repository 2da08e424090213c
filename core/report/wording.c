#include "core/report/wording.h"

#include "core/base/id-set.h"
#include "core/report/fold.h"
#include "core/report/step-totals.h"

#include <math.h>

char *
msp_say (const MspReport *report, const char *name, const MspField *fields, guint32 n_fields)
{
  g_autofree char *id = g_strconcat ("report.", name, NULL);
  char *text = msp_catalogue_format (report->catalogue, id, fields, n_fields);

  return text != NULL ? text : g_steal_pointer (&id);
}

const char *
msp_word (const MspReport *report, const char *group, const char *name)
{
  g_autofree char *id = g_strjoin (".", "report", group, name, NULL);
  const char *word = msp_catalogue_lookup (report->catalogue, id);

  return word != NULL ? word : name;
}

char *
msp_say_ranks (const MspReport *report, const GArray *ranks)
{
  if (ranks->len == 0)
    return g_strdup ("");

  g_autofree char *list = msp_ids_to_text ((const gint32 *)(gpointer)ranks->data, ranks->len);

  return msp_say (report, ranks->len == 1 ? "rank" : "ranks",
                  MSP_FIELDS ({ "ranks", msp_text (list) }));
}

char *
msp_say_recoverable (const MspReport *report, const MspReportFinding *finding)
{
  if (finding->recoverable_us.type == MSP_TYPE_NULL)
    return msp_say (report, "time-unknown", NULL, 0);
  return msp_catalogue_fill (report->catalogue, "{time_us:ms}",
                             MSP_FIELDS ({ "time_us", finding->recoverable_us }));
}

char *
msp_say_origin (const MspReport *report, const MspReportFinding *finding)
{
  g_autofree char *ranks = msp_say_ranks (report, finding->ranks);

  return g_strconcat (finding->leader->id, ranks[0] != '\0' ? ", " : "", ranks, NULL);
}

char *
msp_say_remark (const MspReport *report, const MspRemark *remark)
{
  g_autofree char *ranks = msp_say_ranks (report, remark->ranks);
  const char *place = remark->file != NULL ? remark->file : ranks;

  return g_strdup_printf ("%s%s%s [%s]", place, place[0] != '\0' ? ": " : "", remark->message,
                          remark->code);
}

char *
msp_say_plugin (const MspReport *report, const MspReportPlugin *plugin)
{
  g_autofree char *name = g_strconcat ("plugin.", msp_status_name (plugin->outcome->status), NULL);

  return msp_say (report, name,
                  MSP_FIELDS ({ "name", msp_text (plugin->outcome->name) },
                              { "reason", msp_text (plugin->reason) }));
}

static guint
count_warnings (const MspReport *report)
{
  return msp_report_count_remarks (report, MSP_REMARK_DAMAGE)
         + msp_report_count_remarks (report, MSP_REMARK_WARNING);
}

static guint
count_not_run (const MspReport *report)
{
  return report->plugins->len - msp_report_count_plugins (report, MSP_OUTCOME_OK)
         + msp_report_count_remarks (report, MSP_REMARK_MISSING_DATA);
}

char *
msp_say_no_findings (const MspReport *report)
{
  if (msp_report_count_plugins (report, MSP_OUTCOME_OK) == 0)
    return msp_say (report, "nothing-ran", NULL, 0);

  gboolean has_gaps = count_warnings (report) + count_not_run (report) > 0;

  return msp_say (report, has_gaps ? "no-findings-with-gaps" : "no-findings", NULL, 0);
}

char *
msp_say_gaps (const MspReport *report)
{
  if (count_warnings (report) + count_not_run (report) == 0)
    return NULL;
  return msp_say (
      report, "gaps",
      MSP_FIELDS ({ "warnings", msp_int (count_warnings (report)) },
                  { "damage", msp_int (msp_report_count_remarks (report, MSP_REMARK_DAMAGE)) },
                  { "not_run", msp_int (count_not_run (report)) }));
}

char *
msp_say_step_parts (const MspReport *report)
{
  MspStepTotals totals = msp_step_totals (report, MSP_ROLE_TARGET, TRUE);
  guint count = totals.profile_count;

  if (count == 0)
    return NULL;

  MspField fields[MSP_N_PARTS + 1] = { [MSP_N_PARTS] = { "step_us",
                                                         msp_real (totals.step_us / count) } };

  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    fields[part] =
        (MspField){ msp_step_part_name (part), msp_real (totals.part_us[part] / totals.step_us) };
  return msp_say (report, totals.has_marks ? "parts.step" : "parts.span", fields,
                  G_N_ELEMENTS (fields));
}

/* The profiles of one role. Times are NaN until one is known. */
typedef struct {
  guint n_profiles;
  guint most_steps;
  GArray *ranks;
  GPtrArray *formats;
  double least_us;
  double most_us;
} RoleTotals;

static void
add_profile (RoleTotals *totals, const MspReportProfile *item)
{
  totals->n_profiles++;
  totals->most_steps = MAX (totals->most_steps, item->n_marked_steps);
  g_array_append_val (totals->ranks, item->profile->rank);
  if (!g_ptr_array_find_with_equal_func (totals->formats, item->profile->format, g_str_equal, NULL))
    g_ptr_array_add (totals->formats, (gpointer)item->profile->format);
  if (item->step_us.type == MSP_TYPE_F64)
    {
      totals->least_us = fmin (totals->least_us, item->step_us.as.real);
      totals->most_us = fmax (totals->most_us, item->step_us.as.real);
    }
}

static char *
say_step_time (const MspReport *report, const RoleTotals *totals)
{
  const char *name = totals->most_steps == 0   ? "read.no-steps"
                     : totals->most_steps == 1 ? "read.one-step"
                                               : "read.steps";
  g_autofree char *time =
      msp_say (report, totals->most_us - totals->least_us >= 1 ? "read.time-range" : "read.time",
               MSP_FIELDS ({ "least_us", msp_real (totals->least_us) },
                           { "most_us", msp_real (totals->most_us) }));

  return msp_say (
      report, name,
      MSP_FIELDS ({ "steps", msp_int (totals->most_steps) }, { "time", msp_text (time) }));
}

static char *
say_role (const MspReport *report, MspRole role)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();
  RoleTotals totals = { .ranks = ranks, .formats = formats, .least_us = NAN, .most_us = NAN };

  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspReportProfile *item = report->profiles->pdata[i];

      if (item->profile->role == role)
        add_profile (&totals, item);
    }
  if (totals.n_profiles == 0)
    return NULL;

  msp_ids_normalize (ranks);
  g_ptr_array_add (formats, NULL);

  g_autofree char *format_list = g_strjoinv (", ", (char **)formats->pdata);
  g_autofree char *step_time = say_step_time (report, &totals);
  g_autofree char *rank_list =
      ranks->len > 0 ? msp_say_ranks (report, ranks) : msp_say (report, "no-rank", NULL, 0);

  return msp_say (
      report, totals.n_profiles == 1 ? "read.profile" : "read.profiles",
      MSP_FIELDS ({ "role", msp_text (msp_word (report, "role", msp_role_name (role))) },
                  { "count", msp_int (totals.n_profiles) }, { "formats", msp_text (format_list) },
                  { "ranks", msp_text (rank_list) }, { "step_time", msp_text (step_time) }));
}

GPtrArray *
msp_say_what_was_read (const MspReport *report)
{
  GPtrArray *sentences = g_ptr_array_new_with_free_func (g_free);

  for (MspRole role = MSP_ROLE_TARGET; role <= MSP_ROLE_PREVIOUS; role++)
    {
      char *sentence = say_role (report, role);

      if (sentence != NULL)
        g_ptr_array_add (sentences, sentence);
    }
  return sentences;
}
