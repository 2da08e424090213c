/* libmsprof-monitor: records a running job's markers and device activity from inside it.
 *
 * A process has one monitor. Any thread may make any call, but no signal handler may. Texts that
 * are passed in are copied. In the child of a fork the monitor is stopped and holds nothing.
 * Structs start with their size and only ever grow at the end. */
#ifndef MSPROF_MONITOR_H
#define MSPROF_MONITOR_H

#include <stdint.h>

#if defined(__GNUC__)
#define MSPMON_API __attribute__ ((visibility ("default")))
#else
#define MSPMON_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* After any but MSPMON_OK, mspmon_error () tells the cause. */
typedef int32_t MspmonStatus;
enum {
  MSPMON_OK = 0,
  MSPMON_ERROR_ARGUMENT = 1,
  MSPMON_ERROR_STATE = 2,  /* not possible now, such as starting twice */
  MSPMON_ERROR_DEVICE = 3, /* MSPTI is missing, too old or taken */
  MSPMON_ERROR_SYSTEM = 4  /* no memory or thread, or a file could not be written */
};

/* One bit each, so that they also make sets. */
typedef uint32_t MspmonKind;
enum {
  MSPMON_KIND_MARKER = 1,
  MSPMON_KIND_KERNEL = 2,
  MSPMON_KIND_COMMUNICATION = 4,
  MSPMON_KIND_API = 8,
  MSPMON_KIND_ACL_API = 16,
  MSPMON_KIND_NODE_API = 32,
  MSPMON_KIND_RUNTIME_API = 64
};

/* Zero or NULL in a field asks for its default. */
typedef struct {
  uint32_t struct_size;       /* sizeof (MspmonOptions) */
  uint32_t has_rank;          /* default: $RANK, else $RANK_ID, else unknown */
  int64_t rank;               /* -1 is unknown */
  uint64_t buffer_bytes;      /* for records; at least 16 KiB, default 64 MiB */
  const char *socket_path;    /* send records to this Unix socket instead of keeping them */
  const char *mspti_path;     /* default "libmspti.so"; "" keeps MSPTI out of use */
  uint32_t flush_interval_ms; /* how often a stream collects from MSPTI; default 1000 */
  uint32_t stop_wait_ms;      /* how long stopping may wait for the listener; default 1000 */
} MspmonOptions;

/* A number that does not apply is -1, and a text "". Texts are valid UTF-8. */
typedef struct {
  uint32_t struct_size;
  MspmonKind kind;
  int64_t start_ns; /* since the Unix epoch */
  int64_t end_ns;   /* the same as the start for an instant */
  uint64_t id;      /* a marker's own; else what links a call to its kernel, and 0 is none */
  int64_t process_id;
  int64_t thread_id;
  int64_t device_id; /* tells a marker's device side from its host side */
  int64_t stream_id;
  int64_t element_count; /* communication */
  const char *name;
  const char *domain;    /* marker */
  const char *type;      /* a kernel's task type, or a communication's data type */
  const char *group;     /* communication */
  const char *algorithm; /* communication */
} MspmonRecord;

/* Since the last start. */
typedef struct {
  uint32_t struct_size;     /* set by the caller to sizeof (MspmonCounts) */
  MspmonKind mspti_kinds;   /* the kinds that MSPTI was asked for */
  uint64_t held;            /* records in the buffer, and not sent yet */
  uint64_t sent;            /* records written to the socket */
  uint64_t dropped;         /* records lost */
  uint64_t refused_buffers; /* times MSPTI got none; each lost an unknown number, counted as 1 */
} MspmonCounts;

/* Forgets earlier records and starts. @kinds is a list such as "Marker,Kernel", out of Marker,
 * Kernel, Communication, API, AclAPI, NodeAPI and RuntimeAPI. All but Marker need MSPTI.
 * @options may be NULL. */
MSPMON_API MspmonStatus mspmon_start (const char *kinds, const MspmonOptions *options);

/* Collects what MSPTI still has and stops. Stopping a stopped monitor does nothing. */
MSPMON_API MspmonStatus mspmon_stop (void);

/* Opens a range and returns its id, or 0 if it is not being recorded. @domain may be NULL. */
MSPMON_API uint64_t mspmon_range_start (const char *name, const char *domain);

/* Closes a range, from any thread. An id that is not open, such as 0, is ignored. */
MSPMON_API void mspmon_range_end (uint64_t id);

/* Records an instant. */
MSPMON_API void mspmon_mark (const char *name, const char *domain);

/* @record and its texts are borrowed until this returns. Anything but 0 ends the reading. */
typedef int (*MspmonVisitor) (const MspmonRecord *record, void *data);

/* Shows @visit the records so far, in order of arrival, on the calling thread. They are kept. */
MSPMON_API MspmonStatus mspmon_read (MspmonVisitor visit, void *data);

/* Writes the records so far as msMonitor's JSONL if @path ends in ".jsonl", else as its workbook,
 * adding ".xlsx" if that is missing. The file is replaced whole or not at all. */
MSPMON_API MspmonStatus mspmon_save (const char *path);

MSPMON_API MspmonStatus mspmon_get_counts (MspmonCounts *counts);

/* Why this thread's last failed call failed. Borrowed until the thread's next failure or end. */
MSPMON_API const char *mspmon_error (void);

#ifdef __cplusplus
}
#endif

#endif
