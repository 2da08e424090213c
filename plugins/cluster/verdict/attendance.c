#include "attendance.h"

#include <string.h>

enum {
  NOTICEABLE_NS = 20000, /* a shorter wait is the handshake itself: the peer was there already */
  OPENING_NS = 200000,   /* a wait that starts later follows a transfer or another wait */
  ORDERING_PASSES = 16,
  TELLING_RATIO = 3,
};

/* A wait in mid-operation is put down to a known late rank that explains this much of it. */
static const double EXPLAINED_SHARE = 0.8;

/* A receive that lasts less than this many times the quickest send of its kind only transfers. */
static const double TRANSFER_SPREAD = 1.25;

typedef struct {
  Inquiry *inquiry;
  const PeerWaits *waits;
  size_t *kind_of; /* for each meeting; those of one kind should take equally long */
  size_t kind_count;
  MspTally *sends;           /* for each kind */
  MSP_VEC (size_t) guest_of; /* for each absentee, its latest guest plus one */
} Usher;

static size_t
classify (const Inquiry *inquiry, MspIndex *kinds, MspIndex *texts, size_t number)
{
  MspRun *run = inquiry->run;
  const Operation *lead = inquiry_lead (inquiry, number);
  const Group *group = &inquiry->layout->groups.items[lead->group];
  int64_t key[] = {
    lead->is_p2p ? -1 : (int64_t)msp_index_add_text (run, texts, lead->type),
    (int64_t)msp_index_add_text (run, texts, group->role != NULL ? group->role : group->label),
    lead->element_count,
  };

  return msp_index_add (run, kinds, key, sizeof key);
}

static void
sort_into_kinds (Usher *self)
{
  const Inquiry *inquiry = self->inquiry;
  const Matching *matching = inquiry->matching;
  MspIndex kinds = { 0 };
  MspIndex texts = { 0 };

  self->kind_of = MSP_NEW (inquiry->run, size_t, matching->meetings.count);
  for (size_t i = 0; i < matching->meetings.count; i++)
    self->kind_of[i] = classify (inquiry, &kinds, &texts, i);
  self->kind_count = kinds.keys.count;
  self->sends = MSP_NEW (inquiry->run, MspTally, self->kind_count);
  for (int32_t i = 0; i < matching->operation_count; i++)
    {
      const Operation *op = &matching->operations[i];

      if (op->meeting != MSP_NO_ROW && msp_equals (op->type, "send"))
        msp_tally_add (&self->sends[self->kind_of[op->meeting]], op->dur_ns);
    }
}

/* A receiver also waits while the data comes, which says nothing of when the sender came. Taken for
 * the sender's lateness, that would clear a receiver that is late itself. */
static bool
waits_only_for_data (const Usher *self, const Operation *op, const PeerWait *wait)
{
  const MspTally *sends = &self->sends[self->kind_of[op->meeting]];

  return msp_equals (op->type, "receive") && sends->count > 0
         && wait->offset_ns + wait->dur_ns > op->dur_ns - NOTICEABLE_NS
         && (double)op->dur_ns < TRANSFER_SPREAD * (double)sends->min_ns;
}

static int32_t
find_absentee (Usher *self, int32_t group, const PeerWait *wait)
{
  Inquiry *inquiry = self->inquiry;
  Absentee absentee = { wait->rank, group, wait->local_rank };
  Absentee key = wait->rank != MSP_NULL_I32 ? (Absentee){ wait->rank } : absentee;
  size_t number = msp_index_add (inquiry->run, &inquiry->absentee_index, &key, sizeof key);

  if (number >= self->guest_of.count)
    {
      MSP_PUSH (inquiry->run, &inquiry->absentees, absentee);
      MSP_PUSH (inquiry->run, &self->guest_of, 0);
    }
  return (int32_t)number;
}

/* Until close_meeting (), a guest's `early_ns` counts from the last member's start. */
static void
admit (Usher *self, Attendance *attendance, Guest guest)
{
  Inquiry *inquiry = self->inquiry;
  size_t seen = guest.absentee != UNSEEN ? self->guest_of.items[guest.absentee] : 0;

  if (seen > (size_t)attendance->first_guest)
    {
      Guest *known = &inquiry->guests.items[seen - 1];

      if (known->is_relayed == guest.is_relayed)
        known->early_ns = MSP_MIN (known->early_ns, guest.early_ns);
      return;
    }
  MSP_PUSH (inquiry->run, &inquiry->guests, guest);
  attendance->guest_count++;
  if (guest.absentee != UNSEEN)
    self->guest_of.items[guest.absentee] = inquiry->guests.count;
}

/* A profile without communication tells no more about its arrivals than a missing one. */
static bool
speaks_for_itself (const Inquiry *inquiry, int32_t rank)
{
  int32_t node = layout_find_node (inquiry->layout, rank);

  return node != NO_NODE
         && (inquiry->tracks[node].takes_part || inquiry->layout->nodes[node].repeats_seat);
}

/* Returns how long after the last member the last guest that this operation names came. */
static int64_t
admit_named (Usher *self, Attendance *attendance, int32_t number, bool relayed)
{
  Inquiry *inquiry = self->inquiry;
  const Operation *op = &inquiry->matching->operations[number];
  const Meeting *meeting = &inquiry->matching->meetings.items[op->meeting];
  int64_t explained_ns = inquiry->early_ns[number] + attendance->unseen_ns;
  int64_t unseen_ns = 0;

  for (size_t i = self->waits->first[number]; i < self->waits->first[number + 1]; i++)
    {
      const PeerWait *wait = &self->waits->items[i];
      bool is_present = speaks_for_itself (inquiry, wait->rank);
      Guest guest = { UNSEEN, relayed,
                      inquiry->early_ns[number] - MSP_MIN (wait->dur_ns, op->dur_ns) };

      if (wait->dur_ns < NOTICEABLE_NS || (wait->offset_ns > OPENING_NS) != relayed
          || (is_present && (meeting->count > 1 || relayed)) || waits_only_for_data (self, op, wait)
          || (relayed && (double)explained_ns >= EXPLAINED_SHARE * (double)wait->dur_ns))
        continue;
      if (!is_present)
        guest.absentee = find_absentee (self, op->group, wait);
      admit (self, attendance, guest);
      unseen_ns = MSP_MAX (unseen_ns, -guest.early_ns);
    }
  return unseen_ns;
}

static void
open_meeting (Usher *self, size_t number)
{
  Inquiry *inquiry = self->inquiry;
  const Matching *matching = inquiry->matching;
  const Meeting *meeting = &matching->meetings.items[number];
  const int32_t *members = &matching->members.items[meeting->first];
  Attendance *attendance = &inquiry->attendance[number];
  int64_t last_start_ns = INT64_MIN;

  *attendance = (Attendance){ .first_guest = (int32_t)inquiry->guests.count };
  for (int32_t i = 0; i < meeting->count; i++)
    if (matching_start_ns (matching, &matching->operations[members[i]]) > last_start_ns)
      {
        last_start_ns = matching_start_ns (matching, &matching->operations[members[i]]);
        attendance->last_member = members[i];
      }
  for (int32_t i = 0; i < meeting->count; i++)
    inquiry->early_ns[members[i]] =
        last_start_ns - matching_start_ns (matching, &matching->operations[members[i]]);

  /* Behind a slow link, a wait in mid-operation is for that link's transfer. */
  int passes = inquiry->has_slow_link[inquiry_lead (inquiry, number)->group] ? 1 : 2;
  for (int pass = 0; pass < passes; pass++)
    {
      int64_t unseen_ns = attendance->unseen_ns;

      for (int32_t i = 0; i < meeting->count; i++)
        {
          int64_t named_ns = admit_named (self, attendance, members[i], pass > 0);

          unseen_ns = MSP_MAX (unseen_ns, named_ns);
        }
      attendance->unseen_ns = unseen_ns;
    }
}

/* Whether ranks took part that neither a profile nor a task tells about. */
static bool
has_silent_members (const Usher *self, size_t number)
{
  const Inquiry *inquiry = self->inquiry;
  const Meeting *meeting = &inquiry->matching->meetings.items[number];
  const Operation *lead = inquiry_lead (inquiry, number);
  const Group *group = &inquiry->layout->groups.items[lead->group];
  int32_t last = inquiry->attendance[number].last_member;
  int32_t size = group->is_bare ? inquiry->layout->world_size : group->size;

  if (self->waits->first[last] != self->waits->first[last + 1])
    return false;
  return meeting->is_refused || meeting->count < (lead->is_p2p ? 2 : size)
         || (!lead->is_p2p && size == MSP_NULL_I32);
}

/* There, what an operation took beyond the quickest of its kind may be waiting for them. The
 * replay needs that, lest it pass for transfer; it is too uncertain to blame anybody for. */
static void
admit_silent_members (Usher *self)
{
  Inquiry *inquiry = self->inquiry;
  const Matching *matching = inquiry->matching;
  const size_t *kind_of = self->kind_of;
  MspTally *durations = MSP_NEW (inquiry->run, MspTally, self->kind_count);

  for (size_t i = 0; i < matching->meetings.count; i++)
    msp_tally_add (&durations[kind_of[i]],
                   matching->operations[inquiry->attendance[i].last_member].dur_ns);
  for (size_t i = 0; i < matching->meetings.count; i++)
    {
      Attendance *attendance = &inquiry->attendance[i];

      if (attendance->guest_count > 0 || !has_silent_members (self, i))
        continue;
      attendance->unseen_ns =
          matching->operations[attendance->last_member].dur_ns - durations[kind_of[i]].min_ns;
      attendance->first_guest = (int32_t)inquiry->guests.count;
      if (attendance->unseen_ns >= NOTICEABLE_NS)
        admit (self, attendance, (Guest){ UNSEEN, true, -attendance->unseen_ns });
      else
        attendance->unseen_ns = 0;
    }
  msp_free (inquiry->run, durations);
}

typedef struct {
  int32_t group;
  const char *type;
  int64_t element_count;
  int64_t dur_ns;
  size_t meeting;
} Sized;

static int
compare_sizes (const void *left, const void *right)
{
  const Sized *a = left;
  const Sized *b = right;
  int order = a->group != b->group ? MSP_COMPARE (a->group, b->group) : strcmp (a->type, b->type);

  if (order == 0)
    order = MSP_COMPARE (b->element_count, a->element_count);
  return order != 0 ? order : MSP_COMPARE (a->dur_ns, b->dur_ns);
}

/* It is certain enough where the same group moved at least as much in a fraction of the time.
 * Then an unnamed rank of that group is blamed; but not in a pipeline, whose stages do wait. */
static void
admit_unnamed (Usher *self)
{
  Inquiry *inquiry = self->inquiry;
  MSP_VEC (Sized) sizes = { 0 };
  const Sized *quickest = NULL;

  for (size_t i = 0; i < inquiry->matching->meetings.count; i++)
    {
      const Operation *last = &inquiry->matching->operations[inquiry->attendance[i].last_member];

      if (last->is_p2p)
        return;
      if (has_silent_members (self, i) && !inquiry->matching->meetings.items[i].is_refused
          && last->element_count > 0 && operation_synchronizes (last)
          && !msp_starts_with (last->type, "alltoall")
          && !inquiry->layout->groups.items[last->group].is_bare)
        MSP_PUSH (inquiry->run, &sizes,
                  (Sized){ last->group, last->type, last->element_count, last->dur_ns, i });
    }
  msp_sort (inquiry->run, sizes.items, sizes.count, sizeof (Sized), compare_sizes);
  for (size_t i = 0; i < sizes.count; i++)
    {
      const Sized *size = &sizes.items[i];
      Attendance *attendance = &inquiry->attendance[size->meeting];

      if (quickest == NULL || quickest->group != size->group
          || !msp_equals (quickest->type, size->type) || size->dur_ns < quickest->dur_ns)
        quickest = size;
      if (size->dur_ns / TELLING_RATIO < quickest->dur_ns + OPENING_NS
          || attendance->guest_count > 0)
        continue;
      attendance->unseen_ns = size->dur_ns - quickest->dur_ns;
      attendance->first_guest = (int32_t)inquiry->guests.count;
      admit (self, attendance,
             (Guest){ find_absentee (self, size->group, &(PeerWait){ MSP_NULL_I32, MSP_NULL_I32 }),
                      false, -attendance->unseen_ns });
    }
}

static void
close_meeting (Inquiry *self, size_t number)
{
  const Meeting *meeting = &self->matching->meetings.items[number];
  Attendance *attendance = &self->attendance[number];

  for (int32_t i = 0; i < attendance->guest_count; i++)
    self->guests.items[attendance->first_guest + i].early_ns += attendance->unseen_ns;
  for (int32_t i = 0; i < meeting->count; i++)
    {
      int32_t member = self->matching->members.items[meeting->first + i];

      self->early_ns[member] += attendance->unseen_ns;
      attendance->transfer_ns =
          MSP_MAX (attendance->transfer_ns,
                   self->matching->operations[member].dur_ns - self->early_ns[member]);
    }
}

typedef struct {
  int64_t time_ns;
  int32_t meeting;
} Turn;

static int
compare_turns (const void *a, const void *b)
{
  return MSP_COMPARE (((const Turn *)a)->time_ns, ((const Turn *)b)->time_ns);
}

/* Returns whether any meeting had to move behind one that ended before it on some rank. */
static bool
restore_causality (const Matching *matching, Turn *turns)
{
  bool has_moved = false;

  for (int32_t i = 1; i < matching->operation_count; i++)
    {
      const Operation *before = &matching->operations[i - 1];
      const Operation *after = &matching->operations[i];

      if (before->node != after->node || before->meeting == MSP_NO_ROW
          || after->meeting == MSP_NO_ROW || before->start_ns + before->dur_ns > after->start_ns
          || turns[before->meeting].time_ns < turns[after->meeting].time_ns)
        continue;
      turns[after->meeting].time_ns = turns[before->meeting].time_ns + 1;
      has_moved = true;
    }
  return has_moved;
}

/* By last arrival, except where the clocks' small errors would swap cause and effect. */
static void
order_meetings (Inquiry *self)
{
  const Matching *matching = self->matching;
  size_t count = matching->meetings.count;
  Turn *turns = MSP_NEW (self->run, Turn, count);

  for (size_t i = 0; i < count; i++)
    turns[i] =
        (Turn){ matching_start_ns (matching, &matching->operations[self->attendance[i].last_member])
                    + self->attendance[i].unseen_ns,
                (int32_t)i };
  for (int pass = 0; pass < ORDERING_PASSES; pass++)
    if (!restore_causality (matching, turns))
      break;
  msp_sort (self->run, turns, count, sizeof *turns, compare_turns);
  self->order = MSP_NEW (self->run, int32_t, count);
  for (size_t i = 0; i < count; i++)
    self->order[i] = turns[i].meeting;
  msp_free (self->run, turns);
}

void
attendance_take (Inquiry *self, const PeerWaits *waits)
{
  Usher usher = { self, waits };
  size_t count = self->matching->meetings.count;

  self->early_ns = MSP_NEW (self->run, int64_t, (size_t)self->matching->operation_count);
  self->attendance = MSP_NEW (self->run, Attendance, count);
  sort_into_kinds (&usher);
  for (size_t i = 0; i < count; i++)
    open_meeting (&usher, i);
  admit_unnamed (&usher);
  admit_silent_members (&usher);
  msp_free (self->run, usher.kind_of);
  for (size_t i = 0; i < count; i++)
    close_meeting (self, i);
  order_meetings (self);
}
