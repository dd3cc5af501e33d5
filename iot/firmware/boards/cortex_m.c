// Start-up, faults and the C heap for any Cortex-M core.
#include "cortex_m.h"

#include <stddef.h>
#include <string.h>

#include "host.h"

#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)
#define SYSTICK_WRAPPED (1u << 16)
#define RESET_CONTROL REGISTER(0xE000ED0C)
#define RESET_REQUEST 0x05FA0004

#define LEAST_STACK_BYTES 2048
#define NEVER_USED 0xA5C3A5C3

extern char data_image[], data_start[], data_end[], heap_start[], stack_top[];

static char *heap_next = heap_start;

void reset(void) {
    memcpy(data_start, data_image, data_end - data_start);
    memset(data_end, 0, heap_start - data_end);
    uint32_t *in_use = (uint32_t *)__builtin_frame_address(0) - 16;
    for (volatile uint32_t *word = (uint32_t *)heap_start; word < in_use; word++) *word = NEVER_USED;
    sno_main();
}

static void fault(void) {
    sno_make_pins_safe();
    RESET_CONTROL = RESET_REQUEST;
    for (;;) {}
}

// No interrupt is enabled, and every kind of fault becomes a hard fault.
__attribute__((section(".vectors"))) const volatile void *const vectors[] = {
    stack_top, reset, fault, fault,
};

void *_sbrk(ptrdiff_t bytes) {
    if (bytes > stack_top - heap_next - LEAST_STACK_BYTES) return (void *)-1;
    heap_next += bytes;
    return heap_next - bytes;
}

// The C library's own would bring signals and standard output with it.
void abort(void) {
    fault();
    __builtin_unreachable();
}

#if SNO_FLOATS
// Asks newlib-nano's snprintf for floats.
__asm__(".global _printf_float");
#endif

uintptr_t board_stack_floor(void) {
    return (uintptr_t)heap_next;
}

int32_t board_ram_unused(void) {
    const uint32_t *first = (uint32_t *)((board_stack_floor() + 3) & ~3), *word = first;
    while (*word == NEVER_USED) word++;
    return 4 * (word - first);
}

void systick_sleep(uint32_t milliseconds, uint32_t hertz) {
    SYSTICK_RELOAD = hertz / 1000 - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 5;
    while (milliseconds--) {
        while (!(SYSTICK_CONTROL & SYSTICK_WRAPPED)) {}
    }
    SYSTICK_CONTROL = 0;
}
