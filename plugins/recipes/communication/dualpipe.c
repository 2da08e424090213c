#include "dualpipe.h"

#include <inttypes.h>

/* Microbatches of the second chunk count on from the last of the first. */
typedef struct {
  MspRun *run;
  const DualPipe *pipe;
  Passes slots;
  int phase;
  int64_t forward[2];
  int64_t backward[2];
} Schedule;

static void
add_slot (Schedule *self, const char *name)
{
  MSP_PUSH (self->run, &self->slots, (Pass){ name, self->phase });
}

static void
add_single (Schedule *self, int64_t microbatch, const char *suffix)
{
  add_slot (self, msp_format (self->run, "%" PRId64 "%s", microbatch, suffix));
}

/* The forward pass of @chunk beside the backward pass of the other. */
static void
add_overlapped (Schedule *self, int chunk)
{
  add_slot (self, msp_format (self->run, "%" PRId64 "F+%" PRId64 "B", self->forward[chunk]++,
                              self->backward[1 - chunk]++));
}

static void
add_logits (Schedule *self)
{
  if (self->pipe->stage == 0)
    add_slot (self, "logits");
}

static void
add_warm_up (Schedule *self, int64_t later_stages)
{
  for (int64_t i = 0; i < 2 * later_stages; i++)
    add_single (self, self->forward[0]++, "");
  self->phase++;
  for (int64_t i = 0; i <= self->pipe->stage; i++)
    {
      add_single (self, self->forward[0]++, "");
      add_single (self, self->forward[1]++, "");
    }
  self->phase++;
  for (int64_t i = 0; i < later_stages; i++)
    {
      add_logits (self);
      add_single (self, self->backward[1], "b");
      add_single (self, self->backward[1]++, "w");
      add_single (self, self->forward[1]++, "");
    }
  self->phase++;
}

static void
add_steady_state (Schedule *self, int64_t later_stages)
{
  const DualPipe *pipe = self->pipe;

  for (int64_t i = 0; i <= pipe->microbatch_count - 2 * pipe->stage_count + pipe->stage; i++)
    {
      add_logits (self);
      if (i == 0 && later_stages == 0)
        {
          add_single (self, self->forward[0]++, "F");
          add_single (self, self->backward[1]++, "B");
        }
      else
        add_overlapped (self, 0);
      add_overlapped (self, 1);
    }
  self->phase++;
  for (int64_t i = 0; i < later_stages; i++)
    {
      add_logits (self);
      add_single (self, self->backward[1]++, "B");
      add_overlapped (self, 1);
    }
  self->phase++;
}

static void
add_cool_down (Schedule *self)
{
  const DualPipe *pipe = self->pipe;

  for (int64_t turn = 0; turn <= pipe->stage + pipe->stage_count; turn++)
    {
      bool is_second_chunk = turn % 2 == 0 && self->backward[1] < 2 * pipe->microbatch_count;

      self->phase += turn == pipe->stage + 1;
      if (is_second_chunk && turn <= pipe->stage)
        add_logits (self);
      add_single (self, self->backward[is_second_chunk]++, "B");
    }
}

static void
drop_overlapping (Passes *passes)
{
  size_t kept = 0;

  for (size_t i = 0; i < passes->count; i++)
    if (kept == 0 || passes->items[i].start_ns >= passes->items[kept - 1].end_ns)
      passes->items[kept++] = passes->items[i];
  passes->count = kept;
}

int64_t
name_dualpipe_passes (MspRun *run, const DualPipe *pipe, Passes *passes)
{
  int64_t count = pipe->microbatch_count;
  Schedule schedule = { run, pipe, .forward = { 0, count }, .backward = { 0, count } };
  int64_t misfit_count = 0;

  drop_overlapping (passes);
  /* Each microbatch has a pass, so a larger count fits no step. */
  if (count >= 2 * pipe->stage_count && count <= (int64_t)passes->count)
    {
      add_warm_up (&schedule, pipe->stage_count - 1 - pipe->stage);
      add_steady_state (&schedule, pipe->stage_count - 1 - pipe->stage);
      add_cool_down (&schedule);
    }
  for (size_t first = 0, end = 0; first < passes->count; first = end)
    {
      while (end < passes->count && passes->items[end].step == passes->items[first].step)
        end++;

      bool fits = end - first == schedule.slots.count;

      misfit_count += !fits;
      for (size_t i = first; i < end; i++)
        {
          passes->items[i].name = fits ? schedule.slots.items[i - first].name : "";
          passes->items[i].type = fits ? schedule.slots.items[i - first].type : 0;
        }
    }
  return misfit_count;
}
