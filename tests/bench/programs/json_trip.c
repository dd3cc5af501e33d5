// link: -lcjson
// JSON round trip: parses a file, writes it again, and counts the orders and the characters.
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "rb");
    if (!file || fseek(file, 0, SEEK_END)) return 1;
    size_t size = ftell(file);
    char *text = malloc(size);
    rewind(file);
    if (fread(text, 1, size, file) != size) return 1;
    cJSON *orders = cJSON_ParseWithLength(text, size);
    if (!orders) return 1;
    long characters = 0;
    for (char *byte = cJSON_PrintUnformatted(orders); *byte; byte++) characters += (*byte & 0xC0) != 0x80;
    printf("%d %ld\n", cJSON_GetArraySize(orders), characters);
}
