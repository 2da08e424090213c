/* What a test and the library that it preloads into msprof-host say to each other.
 *
 * The shim counts one kind of call on paths under one folder. It sends SHIM_PASSED for each, but
 * for the chosen one it sends SHIM_STOPPED and waits for a ShimOrder. */
#pragma once

#define SHIM_KIND_VARIABLE "MSPROF_SHIM_KIND"
#define SHIM_UNDER_VARIABLE "MSPROF_SHIM_UNDER"
#define SHIM_AT_VARIABLE "MSPROF_SHIM_AT"                 /* from 1; 0 only counts */
#define SHIM_NO_TMPFILE_VARIABLE "MSPROF_SHIM_NO_TMPFILE" /* refuses O_TMPFILE, as NFS does */

typedef enum {
  SHIM_NOTHING,
  SHIM_READ,
  SHIM_WRITE,
  SHIM_NAME, /* mkdir, linkat and rename */
} ShimKind;

enum {
  SHIM_SOCKET_FD = 9,
  SHIM_PASSED = '.',
  SHIM_STOPPED = '!',
};

typedef struct {
  int problem;    /* the errno value that the call fails with; 0 lets it through */
  int is_lasting; /* later calls fail too */
} ShimOrder;
