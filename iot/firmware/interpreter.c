// wasm3's compiler and interpreter, with two checks added through its dispatch macros.
#include "m3_exec_defs.h"

#undef nextOpDirect
#undef jumpOpDirect
#undef nextOpImpl

#ifdef __thumb__
// Without tail calls, as on a Cortex-M0, every operation takes C stack, and wasm3 looks at the
// stack only in calls. So each operation is entered through this check, which takes none itself.
// r3 is free, because the fourth argument has 64 bits and goes on the stack.
m3ret_t sno_dispatch(d_m3OpSig);
__asm__(
    "    .pushsection .text.sno_dispatch, \"ax\", %progbits\n"
    "    .syntax unified\n"
    "    .thumb_func\n"
    "sno_dispatch:\n"
    "    ldr r3, =sno_stack_floor\n"
    "    ldr r3, [r3]\n"
    "    mov r12, sp\n"
    "    cmp r12, r3\n"
    "    blo 1f\n"
    "    ldmia r0!, {r3}\n"
    "    bx r3\n"
    "1:  ldr r0, =m3Err_trapStackOverflow\n"
    "    ldr r0, [r0]\n"
    "    bx lr\n"
    "    .ltorg\n"
    "    .popsection\n");
#define DISPATCH(pc) sno_dispatch(pc, d_m3OpArgs)
#else
#define DISPATCH(pc) ((IM3Operation)*(pc))((pc) + 1, d_m3OpArgs)
#endif

#define nextOpDirect() return DISPATCH(_pc)
#define jumpOpDirect(pc) return DISPATCH((pc_t)(pc))
// Only `loop` uses this one. Asking the host before each round lets it stop an endless loop.
#define nextOpImpl() ((m3ret_t)m3_Yield() ?: DISPATCH(_pc))

#include "m3_compile.c"
