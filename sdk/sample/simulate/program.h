/* One training step of one rank, as a list of instructions without times. Being a list, it can be
 * left at an operation that other ranks have not reached, and resumed. */
#pragma once

#include "sdk/sample/simulate/faults.h"

typedef enum {
  /* These open a scope that DO_LEAVE closes. */
  DO_FRAME,    /* a Python function */
  DO_MODULE,   /* an nn.Module; @number is its instance */
  DO_ANNOTATE, /* a named range */
  DO_NODE,     /* autograd's node for the forward operator of sequence @number */
  DO_LEAVE,

  DO_OPERATOR, /* @operand is an OperatorId; @number its sequence, or NO_SEQUENCE */
  DO_REDUCE,   /* @operand is a ChannelRole, here and in the next two */
  DO_SEND,
  DO_RECEIVE,
  DO_JOIN, /* computing waits for the gradients' all-reduce */
  DO_LOAD_BATCH,
  DO_COPY_BATCH,
  DO_COLLECT_GARBAGE,
  DO_FREE_MEMORY,
  DO_SYNCHRONIZE,
  DO_SWITCH_THREAD, /* between the main and the backward thread */
} Action;

enum {
  NO_SEQUENCE = -1
};

typedef struct {
  const char *name;
  uint64_t place; /* the same with and without a fault; jitter is drawn from it */
  int number;
  uint8_t action;
  uint8_t operand;
} Instruction;

/* Replaces the contents of @program. @next_sequence numbers the forward operators. */
void program_build (GArray *program, const Job *job, int rank, const Conditions *conditions,
                    int *next_sequence);
