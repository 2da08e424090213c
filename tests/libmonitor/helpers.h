/* What the library's tests share. */
#pragma once

#include "tests/libmonitor/fake-mspti.h"
#include "tests/support/support.h"

#include <msprof/monitor.h>

#define OPTIONS(...) (&(MspmonOptions){ .struct_size = sizeof (MspmonOptions), __VA_ARGS__ })
#define EPOCH_NS UINT64_C (1790000000000000000)

void assert_ok (MspmonStatus status);
void assert_fails (MspmonStatus status, MspmonStatus expected, const char *words);
MspmonCounts counts_now (void);

/* All records, a line each, with every field that applies. */
char *describe_records (void);

FakeMspti *load_fake (const char *path);

/* @count times a record of each kind, and both sides of a marker. */
void emit_every_kind (FakeMspti *fake, guint count);
#define EVERY_KIND "Marker,Kernel,Communication,API,AclAPI,NodeAPI,RuntimeAPI"
#define RECORDS_OF_EVERY_KIND 8

/* Runs @work on four threads at once, with 0 to 3 as its data. */
void run_on_four_threads (GThreadFunc work);

/* Runs @work in a forked child, which must succeed. */
void run_in_child (void (*work) (void));

void add_host_tests (void);
void add_device_tests (void);
void add_stream_tests (void);
void add_save_tests (void);
