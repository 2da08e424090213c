/* What PyTorch's calls say about a collective. A GPU kernel's name says little: an all-to-all runs
 * as `SendRecv`, and RCCL runs everything as `Generic`. */
#pragma once

#include "core/model/draft.h"

/* The model's spelling, which is HCCL's, of a PyTorch element type. Null for the empty text. */
MspTextId msp_collective_data_type (MspDraft *draft, const char *name);

/* From a name such as `_all_gather_base`. One that tells nothing changes nothing. */
void msp_collective_set_type_by_call (MspDraft *draft, MspCollectiveRow *collective,
                                      const char *name);

/* Type, element count and element type from an annotation such as `nccl:all_reduce`. */
void msp_collective_describe_by_call (MspDraft *draft, MspCollectiveRow *collective,
                                      const MspHostEventRow *call);
