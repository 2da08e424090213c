#include "core/live/watch/entry.h"

#include "core/base/error.h"
#include "core/live/watch/ties.h"
#include "core/readers/small-json.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <math.h>

#define MAX_FINDINGS 50
/* A profile's clock that shows less than this, in 2001, did not count from 1970. */
#define EARLIEST_DATE_NS (G_GINT64_CONSTANT (1000000000) * 1000000000)

const char *
msp_entry_text (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  return node != NULL && json_node_get_value_type (node) == G_TYPE_STRING
             ? json_node_get_string (node)
             : NULL;
}

double
msp_entry_number (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  if (node == NULL || !JSON_NODE_HOLDS_VALUE (node))
    return NAN;
  /* That is how msp_small_json_from_node () keeps fractions. */
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return g_ascii_strtod (json_node_get_string (node), NULL);
  return json_node_get_double (node);
}

static JsonArray *
list_of (JsonObject *object, const char *name)
{
  JsonNode *node = json_object_get_member (object, name);

  return node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

char *
msp_entry_ranks (JsonObject *object, const char *name)
{
  JsonArray *list = list_of (object, name);
  guint count = list != NULL ? json_array_get_length (list) : 0;
  g_autofree gint32 *ranks = g_new (gint32, count + 1);

  for (guint i = 0; i < count; i++)
    ranks[i] = (gint32)msp_small_json_integer (json_array_get_element (list, i));
  return msp_ids_to_text (ranks, count);
}

GPtrArray *
msp_entry_objects (JsonObject *object, const char *name)
{
  JsonArray *list = list_of (object, name);
  GPtrArray *objects = g_ptr_array_new ();

  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    if (JSON_NODE_HOLDS_OBJECT (json_array_get_element (list, i)))
      g_ptr_array_add (objects, json_array_get_object_element (list, i));
  return objects;
}

static void
set_real (JsonObject *object, const char *name, double value)
{
  if (isfinite (value))
    json_object_set_double_member (object, name, value);
  else
    json_object_set_null_member (object, name);
}

static void
set_step (JsonObject *object, const char *name, gint32 step)
{
  if (step != MSP_NULL_I32)
    json_object_set_int_member (object, name, step);
  else
    json_object_set_null_member (object, name);
}

static void
describe_pieces (JsonObject *entry, const GPtrArray *pieces)
{
  JsonArray *ranks = json_array_new ();
  JsonArray *sources = json_array_new ();
  const MspPiece *first = pieces->pdata[0];
  gint64 time_ns =
      first->facts.start_ns > EARLIEST_DATE_NS ? first->facts.start_ns : first->look.modified_ns;
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc (time_ns / 1000000000);
  g_autofree char *time = g_date_time_format_iso8601 (date);

  for (guint i = 0; i < pieces->len; i++)
    {
      const MspPiece *piece = pieces->pdata[i];
      g_autofree char *path = g_utf8_make_valid (piece->path, -1);

      json_array_add_string_element (sources, path);
      for (gint32 rank = piece->facts.rank; rank >= 0 && rank <= piece->facts.last_rank; rank++)
        json_array_add_int_element (ranks, rank);
    }
  json_object_set_string_member (entry, "time", time);
  set_step (entry, "first_step", first->facts.first_step);
  set_step (entry, "last_step", first->facts.last_step);
  json_object_set_array_member (entry, "ranks", ranks);
  json_object_set_array_member (entry, "sources", sources);
}

JsonObject *
msp_entry_new (const MspArrival *arrival, gint64 number, gint64 revision, const MspIdSet *chosen)
{
  static const char *const unknown[] = {
    "error",        "report",           "step_us",          "least_step_us",
    "most_step_us", "baseline_capture", "baseline_step_us", "baseline_error",
    "damage_count", "failed_analyzers", "findings"
  };
  JsonObject *entry = json_object_new ();
  g_autoptr (GArray) missing = msp_group_missing_ranks (arrival->pieces, chosen);
  JsonArray *missing_ranks = json_array_new ();

  json_object_set_int_member (entry, "number", number);
  json_object_set_int_member (entry, "revision", revision);
  json_object_set_string_member (entry, "status", arrival->is_raw ? "raw" : "failed");
  describe_pieces (entry, arrival->pieces);
  for (guint i = 0; i < missing->len; i++)
    json_array_add_int_element (missing_ranks, g_array_index (missing, gint32, i));
  json_object_set_array_member (entry, "missing_ranks", missing_ranks);
  for (guint i = 0; i < G_N_ELEMENTS (unknown); i++)
    json_object_set_null_member (entry, unknown[i]);
  return entry;
}

/* The members of report.json that come before its tables, which can be very long. */
static JsonObject *
read_report_head (const char *path, GError **error)
{
  /* A GFile would load GIO's modules, whose threads a process that forks must not have. */
  int descriptor = open (path, O_RDONLY | O_CLOEXEC);
  MspLimits limits = MSP_DEFAULT_LIMITS;

  if (descriptor < 0)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_OUTPUT, "%s: %s", path, g_strerror (errno));
      return NULL;
    }

  g_autoptr (GInputStream) stream = g_unix_input_stream_new (descriptor, TRUE);
  g_autoptr (MspJson) json = msp_json_new (stream, &limits);
  JsonObject *head = json_object_new ();
  const MspJsonNode *value = NULL;
  MspSlice key;

  msp_json_enter (json);
  while (msp_json_next (json, &key) && !msp_slice_is (key, "tables"))
    {
      g_autofree char *name = g_strndup (key.data, key.length);

      if ((value = msp_json_take (json)) != NULL)
        json_object_set_member (head, name, msp_small_json_from_node (json, value));
    }
  return head;
}

typedef struct {
  double mean_us;
  double least_us;
  double most_us;
} StepTime;

/* The span of a capture without step marks is no step time. */
static StepTime
step_time_of (const GPtrArray *profiles, const char *role)
{
  StepTime time = { 0, NAN, NAN };
  guint count = 0;

  for (guint i = 0; i < profiles->len; i++)
    {
      double step_us = msp_entry_number (profiles->pdata[i], "step_us");

      if (g_strcmp0 (msp_entry_text (profiles->pdata[i], "role"), role) != 0 || isnan (step_us)
          || msp_entry_number (profiles->pdata[i], "step_count") == 0)
        continue;
      count++;
      time = (StepTime){ time.mean_us + step_us, fmin (time.least_us, step_us),
                         fmax (time.most_us, step_us) };
    }
  time.mean_us = count > 0 ? time.mean_us / count : NAN;
  return time;
}

static JsonArray *
list_findings (JsonObject *report)
{
  static const char *const kept[] = { "id", "subject", "severity", "title", "ranks" };
  g_autoptr (GPtrArray) findings = msp_entry_objects (report, "findings");
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < findings->len && json_array_get_length (list) < MAX_FINDINGS; i++)
    {
      if (g_strcmp0 (msp_entry_text (findings->pdata[i], "severity"), "info") == 0)
        continue;

      JsonObject *brief = json_object_new ();

      for (guint k = 0; k < G_N_ELEMENTS (kept); k++)
        if (json_object_has_member (findings->pdata[i], kept[k]))
          json_object_set_member (brief, kept[k],
                                  json_object_dup_member (findings->pdata[i], kept[k]));
      set_real (brief, "recoverable_us", msp_entry_number (findings->pdata[i], "recoverable_us"));
      json_array_add_object_element (list, brief);
    }
  return list;
}

static guint
count_matches (JsonObject *report, const char *list, const char *name, const char *value)
{
  g_autoptr (GPtrArray) items = msp_entry_objects (report, list);
  guint count = 0;

  for (guint i = 0; i < items->len; i++)
    count += g_strcmp0 (msp_entry_text (items->pdata[i], name), value) == 0;
  return count;
}

/* Not all damage belongs to a profile, so the baseline's is taken from that of the whole report. */
static gint64
count_own_damage (JsonObject *report, const GPtrArray *profiles)
{
  double count = count_matches (report, "diagnostics", "kind", "damage");
  double of_targets = 0;

  for (guint i = 0; i < profiles->len; i++)
    {
      double damage_count = fmax (msp_entry_number (profiles->pdata[i], "damage_count"), 0);

      if (g_strcmp0 (msp_entry_text (profiles->pdata[i], "role"), "baseline") == 0)
        count -= damage_count;
      else
        of_targets = fmax (of_targets, damage_count);
    }
  return (gint64)fmax (count, of_targets);
}

gboolean
msp_entry_read_report (JsonObject *entry, const char *output_dir, const char *report_dir,
                       GError **error)
{
  g_autofree char *path = g_build_filename (output_dir, report_dir, "report.json", NULL);
  g_autoptr (JsonObject) report = read_report_head (path, error);

  if (report == NULL)
    return FALSE;

  g_autoptr (GPtrArray) profiles = msp_entry_objects (report, "profiles");
  StepTime time = step_time_of (profiles, "target");

  json_object_set_string_member (entry, "status", "analysed");
  json_object_set_string_member (entry, "report", report_dir);
  set_real (entry, "step_us", time.mean_us);
  set_real (entry, "least_step_us", time.least_us);
  set_real (entry, "most_step_us", time.most_us);
  set_real (entry, "baseline_step_us", step_time_of (profiles, "baseline").mean_us);
  json_object_set_int_member (entry, "damage_count", count_own_damage (report, profiles));
  json_object_set_int_member (entry, "failed_analyzers",
                              count_matches (report, "plugins", "status", "failed"));
  json_object_set_array_member (entry, "findings", list_findings (report));
  return TRUE;
}
