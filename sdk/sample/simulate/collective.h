/* Communication operations. Members exchange notifications and data with their neighbours only,
 * so lateness spreads through a large group hop by hop, as it does in HCCL. */
#pragma once

#include "sdk/sample/simulate/faults.h"

enum {
  NO_SENDER = -1
};

typedef enum {
  LINK_NONE,
  LINK_ON_CHIP,
  LINK_HCCS,
  LINK_ROCE
} Link;

typedef enum {
  PLANE_NOTIFY_RECORD,
  PLANE_NOTIFY_WAIT,
  PLANE_COMPLETION_WAIT, /* a Notify_Wait for the RDMA payload just sent */
  PLANE_MEMCPY,
  PLANE_REDUCE,
  PLANE_RDMA_NOTIFY,
  PLANE_RDMA_PAYLOAD,
} PlaneTaskKind;

typedef struct {
  PlaneTaskKind kind;
  int plane; /* 0 is the master */
  int peer;  /* group-local */
  Link link;
  int64_t start_ns;
  int64_t end_ns;
  int64_t bytes;
  int64_t transit_ns; /* above 0 for the tasks that move the operation's data */
} PlaneTask;

/* One operation, shared by all its members. */
typedef struct {
  const Channel *channel;
  int64_t bytes;
  int sender; /* the sending member of a send and receive, else NO_SENDER */
  uint64_t noise;
  double jitter;
  int n_arrived;
  int last_member;       /* to arrive */
  int64_t *arrival_ns;   /* by member */
  LinkConditions *links; /* by member */
  int64_t *phase_ns;     /* by phase and member, when it starts; NULL until all have arrived */
} Meeting;

/* The @index-th operation of @channel; the first member to ask makes it. */
Meeting *meeting_get (const Job *job, Channel *channel, guint index, int64_t bytes, int sender);
void meeting_free (Meeting *self);

/* The last arrival settles the operation for all members. Later calls change nothing. */
void meeting_arrive (Meeting *self, int member, int64_t time_ns, const LinkConditions *links,
                     uint64_t noise);

/* These two need a settled operation. */
int64_t meeting_end_ns (const Meeting *self, int member);
void meeting_list_tasks (const Meeting *self, int member, GArray *plane_tasks);

/* The global ranks (int) that the rank at @seat moves bulk data with. */
GArray *collective_neighbours (const Seat *seat);
