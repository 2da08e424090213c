#include "core/mpi/wire.h"

#include "core/model/block-layout.h"
#include "core/readers/captures.h"

#include <string.h>

char *
msp_mpi_build (void)
{
  guint hash = (guint)(sizeof (MspBlock) * 31 + sizeof (MspSighting)) * 31 + G_BYTE_ORDER;

  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    for (guint i = 0; i < msp_table_schema (table)->n_columns; i++)
      hash = hash * 31 + g_str_hash (msp_table_schema (table)->columns[i].name);
  return g_strdup_printf (MSP_VERSION " (%08x)", hash);
}

GBytes *
msp_mpi_pack (MspRequest kind, GVariant *body)
{
  g_autoptr (GVariant) message = g_variant_ref_sink (g_variant_new (MSP_MPI_MESSAGE, kind, body));

  return g_variant_get_data_as_bytes (message);
}

GVariant *
msp_mpi_unpack (GBytes *message, MspRequest *kind)
{
  g_autoptr (GVariant) whole = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (MSP_MPI_MESSAGE), message, TRUE));
  GVariant *body = NULL;
  guint32 number = 0;

  g_variant_get (whole, MSP_MPI_MESSAGE, &number, &body);
  *kind = (MspRequest)number;
  return body;
}

GVariant *
msp_mpi_bytes (const void *data, gsize size_bytes)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, data, size_bytes, 1);
}

GVariant *
msp_mpi_profile (const MspProfile *profile)
{
  return g_variant_new (MSP_MPI_PROFILE, profile->role, profile->capture, profile->rank,
                        profile->device, profile->format, profile->platform, profile->source,
                        profile->damage_count);
}

MspProfile
msp_mpi_read_profile (GVariant *value)
{
  MspProfile profile = { 0 };

  g_variant_get (value, "(uiii&s&s&su)", &profile.role, &profile.capture, &profile.rank,
                 &profile.device, &profile.format, &profile.platform, &profile.source,
                 &profile.damage_count);
  return profile;
}

GVariant *
msp_mpi_diagnostics (MspDiagnostics *diagnostics)
{
  const GPtrArray *items = msp_diagnostics_list (diagnostics);
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a" MSP_MPI_DIAGNOSTIC));
  for (guint i = 0; i < items->len; i++)
    {
      const MspDiagnostic *item = items->pdata[i];

      g_variant_builder_add (&list, "(usms@*)", item->level, item->code, item->file,
                             msp_wire_fields (item->fields, item->n_fields));
    }
  return g_variant_builder_end (&list);
}

void
msp_mpi_add_diagnostic (MspDiagnostics *diagnostics, GVariant *value, const char *file)
{
  g_autoptr (GVariant) list = NULL;
  guint32 level = 0;
  const char *code = NULL;

  g_variant_get (value, "(u&sm&s@*)", &level, &code, NULL, &list);

  guint32 n_fields = (guint32)g_variant_n_children (list);
  g_autofree MspField *fields = g_new0 (MspField, n_fields);

  msp_wire_read_fields (list, fields);
  msp_diagnostics_add (diagnostics, (MspDiagnosticLevel)level, code, file, fields, n_fields);
}

gpointer
msp_mpi_lookup_path (GHashTable *table, const char *path)
{
  g_autofree char *rest = g_strdup (path);

  for (char *end = rest + strlen (rest); end != NULL; end = strrchr (rest, '/'))
    {
      *end = '\0';

      gpointer value = g_hash_table_lookup (table, rest);
      if (value != NULL)
        return value;
    }
  return NULL;
}
