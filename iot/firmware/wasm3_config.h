// Fits wasm3 to a small board. Every C file is compiled with this one included first.
#pragma once

#include "tier.h"

#define d_m3HasFloat SNO_FLOATS
#define d_m3NoFloatDynamic 0

// The module comes from the compiler and is part of the image, so it needs no validation, and it
// uses nothing that was added after the first standard.
#define d_m3EnableValidation 0
#define d_m3HasRefTypes 0
#define d_m3HasExtendedConst 0
#define d_m3HasCompactImports 0
#define d_m3CascadedOpcodes 0
#define d_m3VerboseErrorMessages 0

#define d_m3CodePageAlignSize 512
#define d_m3MaxFunctionStackHeight 128
#define d_m3MaxConstantTableSize 32
// interpreter.c checks the C stack itself.
#define d_m3MaxNativeStack 0
