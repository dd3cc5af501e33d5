// Strings: formats 200 words, joins them, changes case, splits and searches.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long pass(long k) {
    char line[200 * 32], *end = line;
    for (long n = 1; n <= 200; n++) end += sprintf(end, n == 1 ? "item-%ld" : ",item-%ld", k + n * 37);
    for (char *c = line; c < end; c++) *c = toupper((unsigned char)*c);
    long total = 0;
    for (char *word = strtok(line, ","); word; word = strtok(NULL, ","))
        if (strstr(word, "42")) total += strlen(word);
    return total;
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) total += pass(i);
    printf("%ld\n", total);
}
