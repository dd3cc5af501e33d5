// wasm3's compiler and interpreter, driven by a loop.
//
// Each of wasm3's operations ends by calling the next. On a core without tail calls, such as the
// Cortex-M0, that takes C stack for every operation, and nothing can stop an endless loop. Here an
// operation notes its successor and returns, so only calls take stack, and every step is counted.
#include "host.h"
#include "m3_exec_defs.h"

static struct {
    pc_t pc;
    m3stack_t sp;
    M3MemoryHeader *memory;
    m3reg_t integer;
#if d_m3HasFloat
    f64 real;
#endif
} next;

M3_NOINLINE static m3ret_t note_next(d_m3OpSig) {
    next.pc = _pc;
    next.sp = _sp;
    next.memory = _mem;
    next.integer = _r0;
#if d_m3HasFloat
    next.real = _fp0;
#endif
    return &next;
}

// Runs to the end of a function, or of one round of a loop.
M3_NOINLINE static m3ret_t run(d_m3OpSig) {
    if ((uintptr_t)__builtin_frame_address(0) < sno_stack_floor) return m3Err_trapStackOverflow;
    m3ret_t outcome = note_next(d_m3OpAllArgs);
    while (outcome == &next) {
        if (sno_steps_left == 0) return "[trap] too many steps";
        sno_steps_left--;
        IM3Operation operation = *next.pc;
#if d_m3HasFloat
        outcome = operation(next.pc + 1, next.sp, next.memory, next.integer, next.real);
#else
        outcome = operation(next.pc + 1, next.sp, next.memory, next.integer);
#endif
    }
    return outcome;
}

#undef nextOpDirect
#undef jumpOpDirect
#undef nextOpImpl
// The operations are all named op_*. The one other user, Call, waits for the function's end.
#define nextOpDirect() return (__func__[0] == 'o' ? note_next : run)(d_m3OpAllArgs)
#define jumpOpDirect(pc) return note_next((pc_t)(pc), d_m3OpArgs)
#define nextOpImpl() run(d_m3OpAllArgs)
#define RunCode run

#include "m3_compile.c"
#include "m3_env.c"
