/* The plugin ABI. A plugin exports one symbol, `msp_plugin`, and links nothing of the host.
 *
 * Structs start with their size and only grow at the end; zero means "not provided", and
 * `reserved` members and unnamed flags must be zero.
 * Plugins run in worker processes and are called from one thread. That contains crashes and
 * hangs; it is no sandbox. Pointers from the host are valid until map or reduce returns. */
#ifndef MSPROF_PLUGIN_H
#define MSPROF_PLUGIN_H

#include <msprof/results.h>
#include <msprof/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MSP_PLUGIN_SYMBOL "msp_plugin"
#define MSP_EXPORT __attribute__ ((visibility ("default")))

typedef struct MspHost MspHost;
typedef struct MspTable MspTable;             /* read-only columns */
typedef struct MspTableWriter MspTableWriter; /* a result table being filled */

/* One call of map or reduce. The host keeps its own state behind these fields. */
typedef struct {
  uint32_t struct_size;
  const MspHost *host;
  const char *analyzer; /* its name, for code that several analyzers share */
} MspRun;

typedef uint32_t MspStatus;
enum {
  MSP_OK = 0,
  /* The data does not allow the analysis; say why with explain (). The notes of the call are
   * kept. An analyzer is skipped when its reduce or every one of its maps says this. */
  MSP_SKIPPED = 1,
  MSP_FAILED = 2, /* the analyzer's results are dropped, and the others go on */
};

typedef uint32_t MspRole;
enum {
  MSP_ROLE_TARGET = 1,
  MSP_ROLE_BASELINE = 2, /* given with --baseline */
  MSP_ROLE_PREVIOUS = 3, /* without --baseline: the capture before the target's */
};

/* One device of one rank in one capture. Profiles are in order of role, then rank. */
typedef struct {
  uint32_t struct_size;
  uint32_t index;
  MspRole role;
  int32_t capture;
  int32_t rank;          /* MSP_NULL_I32 if not recorded */
  int32_t device;        /* MSP_NULL_I32 if not recorded, or on a CPU */
  const char *format;    /* such as "ascend-text" */
  const char *platform;  /* "ascend", "cuda", "rocm" or "cpu" */
  const char *source;    /* the folder or file that it was read from */
  uint32_t damage_count; /* above 0, some of its data was lost or repaired */
  uint32_t reserved;
} MspProfile;

/* A file of the input that fits one of the analyzer's file_patterns. */
typedef struct {
  uint32_t struct_size;
  const char *path; /* spelt as a profile's source is */
  /* Followed by a NUL. NULL if the file was too large, could not be read, or is binary and
   * --redact was given. */
  const char *bytes;
  uint64_t size_bytes;
} MspFile;

typedef uint32_t MspValueKind;
enum {
  MSP_VALUE_NULL = 0,
  MSP_VALUE_BOOL = 1,
  MSP_VALUE_NUMBER = 2,
  MSP_VALUE_TEXT = 3,
  MSP_VALUE_LIST = 4,
  MSP_VALUE_MAP = 5,
};

/* A node of the configuration. */
typedef struct MspValue {
  uint32_t struct_size;
  MspValueKind kind;
  const char *key; /* within a map */
  double number;   /* a bool is 0 or 1 */
  const char *text;
  const struct MspValue *const *items;
  uint32_t n_items;
  uint32_t reserved;
} MspValue;

typedef struct {
  uint32_t struct_size;
  uint32_t n_parameters;
  const MspField *parameters; /* the value of each `:name` in the text; others are ignored */
  const char *text;           /* one statement of SQLite's SQL, which can only read */
  double time_limit_s;        /* 0, and at most: half of the time that the call has left */
} MspQuerySpec;

typedef struct {
  uint32_t struct_size;
  /* NULL on failure. A column is TEXT if it holds any text, else F64 if it holds any real, else
   * I64. One without values has the type of the model's column that it repeats, if any. */
  const MspTable *table;
  const char *error; /* NULL on success */
} MspQueryResult;

/* For result_table (): the table that reduce emitted, rather than one profile's. */
#define MSP_FROM_REDUCE UINT32_MAX
/* For result_table (): a dependency's table as the report has it, with all profiles' rows. */
#define MSP_FROM_REPORT (UINT32_MAX - 1)

/* With MSP_FROM_REPORT, a dependency's findings before they are folded: `id`, `subject`,
 * `severity`, `recoverable_us`, `title`, `remedy` and `table`, with the texts filled in. */
#define MSP_FINDINGS_TABLE "@findings"
/* Their evidence: `finding` (a row of that table), `name`, and `number` or `text`. */
#define MSP_EVIDENCE_TABLE "@evidence"

struct MspHost {
  uint32_t struct_size;
  uint32_t api_level;

  /* Works as realloc (), and a size of 0 frees. What is left is freed when the call returns.
   * It does not fail: passing the memory limit ends the analyzer. */
  void *(*resize) (MspRun *run, void *memory, size_t size_bytes);

  /* The profiles that the analyzer sees. Map may open only the one that it was given. */
  uint32_t (*profile_count) (MspRun *run);
  const MspProfile *(*profile) (MspRun *run, uint32_t index);

  /* A table of <msprof/schema.h>, without rows if the profile did not record it.
   * NULL if this host has no such table or the analyzer did not declare it. */
  const MspTable *(*model_table) (MspRun *run, const MspProfile *profile, const char *name);

  /* In reduce: a table that map emitted for one profile, or with MSP_FROM_REDUCE one that a
   * dependency's reduce emitted. @analyzer is NULL for the caller's own. NULL if there is none. */
  const MspTable *(*result_table) (MspRun *run, const char *analyzer, uint32_t profile_index,
                                   const char *name);

  uint64_t (*row_count) (const MspTable *table);
  const MspStrings *(*strings) (const MspTable *table);
  /* These return 0 if there is no such column. */
  int (*column) (const MspTable *table, const char *name, MspColumn *column);
  int (*column_at) (const MspTable *table, uint32_t position, MspColumn *column);

  /* A section of the configuration: the analyzer's own for NULL, with its options among the
   * keys, or a shared one such as "chips". An empty map if there is none. */
  const MspValue *(*config) (MspRun *run, const char *section);

  /* The catalogue's text in the report's language, with @fields filled in; NULL if it has none. */
  const char *(*text) (MspRun *run, const char *id, const MspField *fields, uint32_t n_fields);

  /* For the plugin's author: goes to stderr with --verbose, and never into the report. */
  void (*log) (MspRun *run, const char *message);

  /* The reason for the MSP_SKIPPED or MSP_FAILED about to be returned: a catalogue id, or a text
   * of the plugin's own. */
  void (*explain) (MspRun *run, const char *id, const MspField *fields, uint32_t n_fields);

  void (*add_finding) (MspRun *run, const MspFinding *finding);
  void (*add_note) (MspRun *run, const MspNote *note);

  /* Rows can be added until the call returns. A cell must be null or of its column's type,
   * except that an integer fits a real column; anything else fails the analyzer. */
  MspTableWriter *(*add_table) (MspRun *run, const MspTableSpec *spec);
  void (*add_row) (MspTableWriter *table, const MspCell *cells, uint32_t n_cells);

  void (*add_export) (MspRun *run, const MspExport *file);

  /* SQL over the declared tables. In map they hold the profile given; in reduce, all that the
   * analyzer sees, with a baseline's under `baseline.`. Never NULL: a faulty or runaway query
   * costs the analyzer nothing but the result. */
  const MspQueryResult *(*query) (MspRun *run, const MspQuerySpec *spec);

  void (*add_chart) (MspRun *run, const MspChart *chart);

  /* The profile's files in order of path, and NULL after the last. */
  const MspFile *(*file) (MspRun *run, const MspProfile *profile, uint32_t index);

  /* How far this call has come, for the progress bar. It is cheap enough for an outer loop. */
  void (*progress) (MspRun *run, uint64_t done, uint64_t total);

  /* The calls of a later level go here, under `#if MSP_API_LEVEL >= level`. */
};

typedef uint32_t MspOptionType;
enum {
  MSP_OPTION_BOOL = 1,
  MSP_OPTION_INTEGER = 2,
  MSP_OPTION_NUMBER = 3,
  MSP_OPTION_SHARE = 4, /* `3%` or `0.03`; read as 0.03 */
  MSP_OPTION_TEXT = 5,
};

/* Set in the analyzer's configuration section or with `--set ANALYZER.NAME=VALUE`. */
typedef struct {
  uint32_t struct_size;
  MspOptionType type;
  const char *name;
  const char *default_value; /* as --set would spell it; NULL leaves it unset */
  const char *help;
} MspOption;

enum {
  MSP_ANALYZER_DEFAULT = 1 << 0,       /* runs when --plugins is not given */
  MSP_ANALYZER_USES_BASELINE = 1 << 1, /* also sees the baseline or previous profiles */
  /* It can do without kernels' formats, data types, outputs and states, and without the profiler
   * level, and it accepts kernels dated by their launch rather than by their operator. If all
   * analyzers of a run can, databases are read faster. */
  MSP_ANALYZER_SKIMS = 1 << 2,
};

/* All lists end in NULL. The tables `steps` and `metadata` need not be declared, and the list
 * `extra_tables` in the analyzer's configuration section adds to its optional ones. */
typedef struct {
  uint32_t struct_size;
  uint32_t flags;
  const char *name;
  const char *version;
  const char *summary;
  const MspOption *const *options;
  const char *const *needed_tables; /* map skips a profile in which one of these is empty */
  const char *const *optional_tables;
  const char *const *needed_analyzers;   /* they run first; without their results this is skipped */
  const char *const *optional_analyzers; /* they run first if they are installed */

  /* Runs once for each profile, in any order and in any worker, so it keeps no state between
   * calls. Either function may be NULL. */
  MspStatus (*map) (MspRun *run, const MspProfile *profile);
  /* Runs once, after every map. It alone may add exports. */
  MspStatus (*reduce) (MspRun *run);

  /* Files of the input for file (), as relative shell patterns such as `acme/power-*.csv`. They are
   * looked for in a profile's folder, and in the folders below and above that. */
  const char *const *file_patterns;
} MspAnalyzer;

/* The plugin owns this and all it points to, until the process exits. */
typedef struct {
  uint32_t struct_size;
  uint32_t min_api_level; /* an older host declines the plugin */
  const MspAnalyzer *const *analyzers;
} MspPlugin;

MSP_EXPORT extern const MspPlugin msp_plugin;

/* Defines it for the given analyzers (C only): `MSP_DEFINE_PLUGIN (&first, &second);` */
#define MSP_DEFINE_PLUGIN(...)                                                                     \
  const MspPlugin msp_plugin = { sizeof (MspPlugin), MSP_API_LEVEL,                                \
                                 (const MspAnalyzer *const[]){ __VA_ARGS__, NULL } }

#ifdef __cplusplus
}
#endif

#endif
