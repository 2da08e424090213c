/* The rules about kernels and communication, the jobs that they suit, and the data they need. */
#pragma once

#include "check.h"

void check_dynamic_shape (Check *check);
void check_aicore_cube (Check *check);
void check_aicore_fa (Check *check);
void check_aicore_vector (Check *check);
void check_block_dim (Check *check);
void check_no_bound (Check *check);
void check_aicore_frequency (Check *check);
void check_graph_fusion (Check *check);
void check_fusible_sequences (Check *check);
void check_packet (Check *check);
void check_bandwidth_contention (Check *check);
void check_retransmission (Check *check);

/* Whether kernels ran as part of a graph, or one was dumped. */
bool runs_graph (const Study *study);

bool has_op_states (const Study *study);
bool has_shapes (const Study *study);
bool has_pipe_ratios (const Study *study);
bool has_block_dims (const Study *study);
bool has_core_counts (const Study *study);
bool has_clock_samples (const Study *study);
bool has_nominal_clock (const Study *study);
bool has_graph (const Study *study);
bool has_transfers (const Study *study);
