// link: -lpcre2-8
// Log extraction: takes five fields from each request in a log, and adds up some of them.
#define _GNU_SOURCE
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char REQUEST[] = "(\\d+\\.\\d+\\.\\d+\\.\\d+) \"(GET|POST|PUT) (\\S+) [^\"]*\" (\\d{3}) (\\d+)ms";

static long count_characters(const char *from, const char *to) {
    long count = 0;
    for (; from < to; from++) count += (*from & 0xC0) != 0x80;
    return count;
}

int main(int argc, char **argv) {
    int error;
    PCRE2_SIZE place;
    pcre2_code *request = pcre2_compile((PCRE2_SPTR)REQUEST, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &error, &place, NULL);
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!request || !file) return 1;
    pcre2_jit_compile(request, PCRE2_JIT_COMPLETE);
    pcre2_match_data *found = pcre2_match_data_create_from_pattern(request, NULL);
    PCRE2_SIZE *spans = pcre2_get_ovector_pointer(found);

    long requests = 0, failures = 0, characters = 0, time = 0;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
        if (pcre2_match(request, (PCRE2_SPTR)line, length, 0, 0, found, NULL) < 0) continue;
        requests++;
        failures += strncmp(line + spans[4], "POST", 4) == 0 && line[spans[8]] >= '5';
        characters += spans[3] - spans[2] + count_characters(line + spans[6], line + spans[7]);
        time += atol(line + spans[10]);
    }
    printf("%ld %ld %ld %ld\n", requests, failures, characters, time);
}
