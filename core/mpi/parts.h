/* Parts of blocks on their way to the same place in process 0's model, as MSP_MPI_PARTS. */
#pragma once

#include "core/model/model.h"

/* What msp_model_outline () promises. The parts borrow from @model, here and below. */
void msp_parts_add_outline (GVariantBuilder *parts, const MspModel *model, guint32 index);
void msp_parts_add_tables (GVariantBuilder *parts, const MspModel *model, guint32 index,
                           MspTableSet tables);
void msp_parts_add_texts (GVariantBuilder *parts, const MspModel *model, guint32 index);

gboolean msp_parts_fill (GVariant *parts, MspModel *model, GError **error);
