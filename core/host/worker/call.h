/* One call of map or reduce, and the parts of the function table that serve it.
 * A new function of MspHost goes into the part that it belongs to, or into a new one. */
#pragma once

#include "core/base/catalogue.h"
#include "core/host/results.h"
#include "core/host/spill.h"
#include "core/sql/sql.h"

/* What stays the same for all calls of a worker. */
typedef struct {
  MspAnalyzer analyzer;
  MspHost host;
  MspModel *model;
  guint32 n_profiles;
  MspTableSet tables; /* those that the analyzer may read */
  MspSql *sql;        /* made on first use */
  GVariant *config;
  GHashTable *sections; /* name -> MspValue, made on first use */
  const char *language;
  GVariant *texts;
  MspCatalogue *catalogue; /* made on first use */
} MspSession;

typedef struct {
  MspRun run; /* first, so that the plugin's pointer is one to the call */
  MspSession *session;
  guint32 profile_index; /* MSP_FROM_REDUCE in reduce */

  GHashTable *allocations; /* memory of resize () -> its size */
  guint64 allocated_bytes;
  guint64 memory_limit_bytes;
  GPtrArray *filled_texts;
  gint64 next_progress_us;

  GHashTable *tables; /* a key -> MspTable, or NULL for a result that does not exist */
  const MspTable *last_model_table;
  MspSpill *spill;
  GHashTable *files; /* a profile's index -> GPtrArray of MspFile */

  gint64 start_us;
  double time_limit_s;
  GPtrArray *answers; /* of query () */

  GVariant *reason;
  GVariantBuilder findings;
  GVariantBuilder notes;
  GVariantBuilder exports;
  GVariantBuilder charts;
  GPtrArray *writers;
} MspCall;

static inline MspCall *
msp_call_of (MspRun *run)
{
  return (MspCall *)run;
}

/* Memory, configuration, texts and logging. */
void msp_services_install (MspHost *host);
void msp_services_begin (MspCall *call);
void msp_services_end (MspCall *call);

/* Frees an item of the session's sections. */
void msp_services_free_value (gpointer value);

/* Profiles and the tables that are read. */
void msp_reading_install (MspHost *host);
void msp_reading_begin (MspCall *call);
void msp_reading_end (MspCall *call);

/* Fails the analyzer unless this call may open @profile. */
const MspBlock *msp_reading_open_block (MspCall *call, const MspProfile *profile,
                                        MspTableSet tables, const char *function);

/* Tells `plugin check`, if that is what runs, that the plugin wanted @table. */
void msp_reading_note_undeclared (MspCall *call, MspTableId table);

/* Takes over @result, and lets the plugin read it until the call ends. */
const MspTable *msp_reading_lend (MspCall *call, const char *key, MspResultTable *result);

/* Whether @address lies in a model table that the call has opened. Safe in a signal handler. */
gboolean msp_reading_is_model_address (const MspCall *call, const void *address);

/* The files that the analyzer asked for. */
void msp_files_install (MspHost *host);
void msp_files_begin (MspCall *call);
void msp_files_end (MspCall *call);

/* SQL. */
void msp_querying_install (MspHost *host);
void msp_querying_begin (MspCall *call);
void msp_querying_end (MspCall *call);

/* Findings, notes, tables and exports. The end sends them to the host. */
void msp_emitting_install (MspHost *host);
void msp_emitting_begin (MspCall *call);
void msp_emitting_end (MspCall *call, MspStatus status);

/* Fails the analyzer unless the fields can be read. */
void msp_check_fields (const MspField *fields, guint32 n_fields, const char *function);
