// Word counts: how many words a file has in small letters, how many differ, and the highest count.
#define _GNU_SOURCE
#include <locale.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

// Works in place, since no small letter of the input is longer than its capital.
static void lower(char *text) {
    mbstate_t state = {0};
    while (*text) {
        wchar_t c = (unsigned char)*text;
        if (c < 0x80) {
            *text++ = c >= 'A' && c <= 'Z' ? c + 32 : c;
        } else {
            mbrtowc(&c, text, 4, &state);
            text += wcrtomb(text, towlower(c), &state);
        }
    }
}

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file || !setlocale(LC_CTYPE, "C.UTF-8") || !hcreate(1 << 18)) return 1;
    long total = 0, different = 0, highest = 0;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        lower(line);
        for (char *word = strtok(line, " \t\r\n"); word; word = strtok(NULL, " \t\r\n")) {
            ENTRY *entry = hsearch((ENTRY){word, NULL}, FIND);
            if (!entry) {
                entry = hsearch((ENTRY){strdup(word), calloc(1, sizeof(long))}, ENTER);
                different++;
            }
            long count = ++*(long *)entry->data;
            if (count > highest) highest = count;
            total++;
        }
    }
    printf("%ld %ld %ld\n", total, different, highest);
}
