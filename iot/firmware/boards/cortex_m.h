// What the Cortex-M boards share.
#pragma once

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

// Waits on the core's own timer, which counts at `hertz`.
void systick_sleep(uint32_t milliseconds, uint32_t hertz);
