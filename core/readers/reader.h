/* A reader turns one file into fragments of profiles. It knows its format and no analysis.
 * Files come in any order, so which fragments make a profile is settled later, in assemble.c. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/input-limits.h"
#include "core/bundle/entry.h"
#include "core/bundle/spool.h"
#include "core/model/draft.h"
#include "core/parse/slice.h"
#include "core/readers/layout.h"

#include <msprof/plugin.h>

typedef struct {
  const char *name;     /* as reports show it */
  const char *platform; /* unless a fragment names its own */
  int preference;       /* among formats that hold the same data equally well, the highest wins */

  /* May be NULL. Settles what no single file can, once a profile's fragments are joined. */
  void (*complete) (MspDraft *draft, const MspProfile *profile, MspDiagnostics *diagnostics);

  guint exact_topics; /* MspTopic: these it holds more exactly than any format beside it */
} MspFormat;

/* What a fragment holds. A profile takes each topic from one format only. */
typedef enum {
  MSP_TOPIC_DEVICE_TIMELINE = 1 << 0,
  MSP_TOPIC_KERNEL_TABLE = 1 << 1, /* its kernels are joined with the timeline's */
  MSP_TOPIC_HOST_TIMELINE = 1 << 2,
  MSP_TOPIC_STEP_TABLE = 1 << 3,
  MSP_TOPIC_COMM_TIMES = 1 << 4,
  MSP_TOPIC_COMM_MATRIX = 1 << 5,
  MSP_TOPIC_ALLOCATIONS = 1 << 6,
  MSP_TOPIC_MEMORY_SAMPLES = 1 << 7,
  MSP_TOPIC_MODULE_MEMORY = 1 << 8,
  MSP_TOPIC_STATIC_MEMORY = 1 << 9,
  MSP_TOPIC_OP_TOTALS = 1 << 10,
  MSP_TOPIC_MARKERS = 1 << 11,
  MSP_TOPIC_SYSTEM_COUNTERS = 1 << 12,
  MSP_TOPIC_TASK_COUNTERS = 1 << 13,  /* kernels known only by stream, task id and name */
  MSP_TOPIC_AICPU_COUNTERS = 1 << 20, /* the same, from another file */
  MSP_TOPIC_ITERATIONS = 1 << 21,     /* rows of `steps` that the device timed */
  MSP_TOPIC_SYSTEM_TABLES = 1 << 22,  /* series for the resources that no timeline samples */
} MspTopic;

/* A fragment is used only if none of a better standing has its topics. */
typedef enum {
  MSP_STANDING_ORIGINAL,
  MSP_STANDING_COPY,   /* the same data saved again, or a part of it in a file of its own */
  MSP_STANDING_DIGEST, /* a table that msprof derives from the timeline */
} MspStanding;

/* Where a rank comes from, least trusted first. */
typedef enum {
  MSP_RANK_UNKNOWN,
  MSP_RANK_FROM_RUNTIME,
  MSP_RANK_FROM_JOB,
  MSP_RANK_FROM_PROFILER,
} MspRankOrigin;

typedef struct {
  MspDraft *draft;
  const MspFormat *format; /* NULL for metadata, which goes with any format */
  MspTopic topics;
  MspStanding standing;
  gint32 device;  /* null: it holds for every device of the folder */
  gint64 process; /* tells apart the processes of one file or folder; else null */
  gint32 rank;
  MspRankOrigin rank_origin;
  const char *platform;   /* a static string, or NULL for the format's */
  gboolean is_standalone; /* a whole profile, whatever lies beside its file */
  gboolean is_fallback;   /* its metadata yields to that of other files */
  int preference_bonus;   /* added to its format's, for holding more than the format usually does */
  MspSpool *parked;       /* instead of data: its file, to be read when the folder is complete */

  /* Set by the loader. */
  char *path;
  gboolean is_renamed;    /* told by its content, so its neighbours may belong to other ranks */
  goffset shelved_offset; /* where the parked file lies while it is on the shelf */
  gsize shelved_bytes;
  guint damage_count; /* of its file */
} MspFragment;

typedef struct MspSavedInputs MspSavedInputs;

/* One file being read. */
typedef struct {
  const MspEntry *entry;
  GInputStream *stream; /* use this one: the entry's has been looked into */
  MspSlice head;        /* the file's first bytes, until the stream is read */
  const MspPlace *place;
  MspTableSet tables;   /* the others may be left out */
  gboolean is_skimming; /* as in MspLoadOptions */
  const MspLimits *limits;
  MspDiagnostics *diagnostics; /* of this file alone */
  GPtrArray *fragments;
  const char *log_path;         /* where a parked database's write-ahead log lies, else NULL */
  const char *sheet_name;       /* where the stream is a sheet of a workbook, else NULL */
  MspSavedInputs *saved_inputs; /* takes the profiles of a saved model, which are no fragments */
  gboolean is_saved_model;      /* set by its reader */
} MspReading;

typedef struct {
  const char *file_names; /* `|`-separated patterns for the names that the profiler gives */
  MspTableSet tables;     /* the file is opened only for these; 0 for always */

  /* Whether the start of a file is of this kind. NULL if only the name can tell. */
  gboolean (*sniff) (MspSlice head);

  /* Keeps what is sound and reports the rest as diagnostics. Fails only on a passed limit,
   * or on a damaged saved model. */
  gboolean (*read) (MspReading *reading, GError **error);
} MspReader;

/* A file that gives more is refused: each costs memory, and pairing them takes quadratic time. */
#define MSP_MAX_FILE_FRAGMENTS 2048

/* Each device of a process gets a copy of the host's events, so their number must have a bound. */
#define MSP_MAX_PROCESS_DEVICES 128
gboolean msp_reading_check_devices (const MspReading *self, guint count, GError **error);

/* The reading's fragment with these properties, added if it has none yet. */
MspFragment *msp_reading_fragment (MspReading *self, const MspFormat *format, MspTopic topics,
                                   gint32 device);

/* A new one in any case. */
MspFragment *msp_reading_add_fragment (MspReading *self, const MspFormat *format, MspTopic topics,
                                       gint32 device);

static inline gboolean
msp_reading_needs (const MspReading *self, MspTableId table)
{
  return (self->tables & MSP_TABLE_BIT (table)) != 0;
}

/* Reports that data of this file was lost or repaired. */
void msp_reading_note_damage (MspReading *self, const char *code, const MspField *fields,
                              guint32 n_fields);

/* Ignores a negative rank, which is how profilers say that they do not know. */
void msp_fragment_set_rank (MspFragment *self, gint64 rank, MspRankOrigin origin);

gboolean msp_fragment_is_empty (const MspFragment *self);
void msp_fragment_free (gpointer fragment);

gboolean msp_slice_contains (MspSlice slice, const char *text);
