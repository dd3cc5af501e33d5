/* Calls the rules of objects.rs. It ends with a trap that nothing handles. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/resource.h>

#include "main.h"
#include "other.h"

static jmp_buf recovery;
static int traps;

static void recover(void) {
    traps++;
    longjmp(recovery, 1);
}

void sno_gpio_mode(int64_t pin, int64_t out) { printf("mode %" PRId64 " %" PRId64 "\n", pin, out); }
int64_t sno_gpio_read(int64_t pin) { return pin == 4; }
void sno_gpio_write(int64_t pin, int64_t level) { printf("write %" PRId64 " %" PRId64 "\n", pin, level); }
void sno_sleep(int64_t milliseconds) { printf("sleep %" PRId64 "\n", milliseconds); }

int main(void) {
    printf("%d %d\n", rule_frost(2), rule_frost(3));
    printf("%.1f %.1f\n", rule_mix(true, 2.75, 3), rule_mix(false, 2.75, 3));
    printf("%" PRId64 "\n", rule_wide(1, 2, 3, 4, 5, 6, 7, 8, true, 9));
    rule_copy();

    sno_on_trap = recover;
    setjmp(recovery);
    if (traps < 1000) rule_digits(10);
    if (traps < 2000) rule_half(0);
    if (traps < 2001) rule_digits(100000000); /* more than the heap holds */
    printf("trapped %d times, then %" PRId64 " %" PRId64 "\n", traps, rule_digits(1000), rule_half(4));
    fflush(stdout);

    sno_on_trap = NULL;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    return rule_frost(-60);
}
