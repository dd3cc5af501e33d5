// Closures: composes 100 capturing functions into one, and calls it 100 times.
#include <stdio.h>
#include <stdlib.h>

typedef struct Closure Closure;
struct Closure {
    long (*call)(const Closure *, long);
    union {
        struct { long a, b; };
        struct { Closure *f, *g; };
    };
};

static long call_affine(const Closure *self, long x) { return (self->a * x + self->b) % 65521; }
static long call_after(const Closure *self, long x) { return self->g->call(self->g, self->f->call(self->f, x)); }

static Closure *boxed(Closure value) {
    Closure *closure = malloc(sizeof *closure);
    *closure = value;
    return closure;
}

static Closure *affine(long a, long b) { return boxed((Closure){.call = call_affine, .a = a, .b = b}); }
static Closure *after(Closure *f, Closure *g) { return boxed((Closure){.call = call_after, .f = f, .g = g}); }

static void release(Closure *closure) {
    if (closure->call == call_after) {
        release(closure->f);
        release(closure->g);
    }
    free(closure);
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) {
        Closure *f = affine(1, 0);
        for (long n = 99; n > 0; n--) f = after(f, affine(n + 1, i % 1000));
        for (long x = 100; x > 0; x--) total += f->call(f, x);
        release(f);
    }
    printf("%ld\n", total);
}
