/* Traces of PyTorch's own profiler, Kineto: CUDA, ROCm and CPU. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_kineto_reader;
