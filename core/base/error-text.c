#include "core/base/error-text.h"

#include "core/base/catalogue.h"
#include "core/base/locations.h"

static const char *process_language = "en";

void
msp_error_set_language (const char *language)
{
  process_language = g_str_equal (language, "zh") ? "zh" : "en";
}

/* Loaded for each error, of which a run has about one. */
char *
msp_error_text (const char *id, const MspField *fields, guint32 n_fields)
{
  g_autoptr (MspCatalogue) catalogue =
      msp_catalogue_load (msp_locations_config_dirs (), process_language, NULL);
  char *text = catalogue != NULL ? msp_catalogue_format (catalogue, id, fields, n_fields) : NULL;

  return text != NULL ? text : g_strdup (id);
}

void
msp_error_say (GError **error, MspError kind, const char *id, const MspField *fields,
               guint32 n_fields)
{
  g_autofree char *text = msp_error_text (id, fields, n_fields);

  g_set_error_literal (error, MSP_ERROR, (int)kind, text);
}

void
msp_error_say_limit (GError **error, const char *what, const char *name, guint64 limit)
{
  g_autofree char *setting = g_strdup_printf ("--limit %s=%" G_GUINT64_FORMAT, name, limit);

  msp_error_say (error, MSP_ERROR_LIMIT, "fatal.limit",
                 MSP_FIELDS ({ "what", msp_text (what) }, { "setting", msp_text (setting) }));
}
