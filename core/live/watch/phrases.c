#include "core/live/watch/phrases.h"

#include "core/live/watch/entry.h"

#include <math.h>
#include <string.h>

char *
msp_watch_say (const MspCatalogue *catalogue, const char *name, const MspField *fields,
               guint32 n_fields)
{
  g_autofree char *id = g_strconcat ("watch.", name, NULL);
  char *text = msp_catalogue_format (catalogue, id, fields, n_fields);

  return text != NULL ? text : g_steal_pointer (&id);
}

static MspCell
whole_number (JsonObject *object, const char *name)
{
  double value = msp_entry_number (object, name);

  return fabs (value) < 1e15 ? msp_int ((gint64)value) : msp_null ();
}

/* NULL if the list is empty. */
static char *
say_ranks (const MspCatalogue *catalogue, JsonObject *object, const char *name)
{
  g_autofree char *ranks = msp_entry_ranks (object, name);

  if (ranks[0] == '\0')
    return NULL;
  return msp_catalogue_format (catalogue, strpbrk (ranks, ",-") ? "report.ranks" : "report.rank",
                               MSP_FIELDS ({ "ranks", msp_text (ranks) }));
}

static char *
join (const MspCatalogue *catalogue, const char *first, const char *second)
{
  if (first == NULL || second == NULL)
    return g_strdup (first != NULL ? first : second != NULL ? second : "");
  return msp_watch_say (
      catalogue, "pair",
      MSP_FIELDS ({ "first", msp_text (first) }, { "second", msp_text (second) }));
}

char *
msp_watch_say_scope (const MspCatalogue *catalogue, JsonObject *entry)
{
  MspCell first = whole_number (entry, "first_step");
  MspCell last = whole_number (entry, "last_step");
  g_autofree char *ranks = say_ranks (catalogue, entry, "ranks");
  g_autofree char *steps =
      first.type == MSP_TYPE_NULL
          ? NULL
          : msp_watch_say (catalogue, first.as.integer == last.as.integer ? "step" : "steps",
                           MSP_FIELDS ({ "first", first }, { "last", last }));

  return join (catalogue, steps, ranks);
}

char *
msp_watch_say_step_time (const MspCatalogue *catalogue, JsonObject *entry)
{
  double step_us = msp_entry_number (entry, "step_us");
  double change = step_us / msp_entry_number (entry, "baseline_step_us") - 1;
  MspCell baseline = whole_number (entry, "baseline_capture");

  return msp_watch_say (
      catalogue,
      isnan (step_us)                  ? "time.unknown"
      : !isfinite (change)             ? "time.alone"
      : baseline.type == MSP_TYPE_NULL ? "time.against-baseline"
                                       : "time.against-capture",
      MSP_FIELDS ({ "step_us", msp_real (step_us) }, { "sign", msp_text (change < 0 ? "-" : "+") },
                  { "change", msp_real (fabs (change)) }, { "number", baseline }));
}

static void
add_caveat (GPtrArray *caveats, const MspCatalogue *catalogue, const char *name, MspCell value)
{
  if (value.type == MSP_TYPE_TEXT || (value.type != MSP_TYPE_NULL && value.as.integer > 0))
    g_ptr_array_add (caveats, msp_watch_say (catalogue, name, MSP_FIELDS ({ "value", value })));
}

GPtrArray *
msp_watch_say_caveats (const MspCatalogue *catalogue, JsonObject *entry)
{
  GPtrArray *caveats = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *missing = say_ranks (catalogue, entry, "missing_ranks");
  MspCell revision = whole_number (entry, "revision");

  add_caveat (caveats, catalogue, msp_entry_text (entry, "report") ? "caveat.kept" : "caveat.error",
              msp_text (msp_entry_text (entry, "error")));
  add_caveat (caveats, catalogue, "caveat.missing", msp_text (missing));
  add_caveat (caveats, catalogue, "caveat.damage", whole_number (entry, "damage_count"));
  add_caveat (caveats, catalogue, "caveat.analyzers", whole_number (entry, "failed_analyzers"));
  add_caveat (caveats, catalogue, "caveat.baseline",
              msp_text (msp_entry_text (entry, "baseline_error")));
  if (msp_entry_number (entry, "revision") > 1)
    add_caveat (caveats, catalogue, "caveat.revised", revision);
  return caveats;
}

char *
msp_watch_say_origin (const MspCatalogue *catalogue, JsonObject *finding)
{
  g_autofree char *ranks = say_ranks (catalogue, finding, "ranks");

  return join (catalogue, msp_entry_text (finding, "id"), ranks);
}

char *
msp_watch_say_finding (const MspCatalogue *catalogue, JsonObject *finding)
{
  double recoverable_us = msp_entry_number (finding, "recoverable_us");
  g_autofree char *origin = msp_watch_say_origin (catalogue, finding);
  g_autofree char *id =
      g_strconcat ("report.severity.", msp_entry_text (finding, "severity"), NULL);

  return msp_watch_say (catalogue, isnan (recoverable_us) ? "finding.untimed" : "finding",
                        MSP_FIELDS ({ "time_us", msp_real (recoverable_us) },
                                    { "severity", msp_text (msp_catalogue_lookup (catalogue, id)) },
                                    { "title", msp_text (msp_entry_text (finding, "title")) },
                                    { "origin", msp_text (origin) }));
}
