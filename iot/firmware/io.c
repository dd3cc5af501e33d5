// Where inputs come from and where decisions go. This file is yours: `sno firmware` keeps it.
//
// As written, it serves the serial port. A line holds a rule's name and its inputs without `prev`:
//
//     rule_frost_alarm 2      ->  ok true
//     rule_frost_alarm -80    ->  safe true [trap] unreachable executed
//     usage                   ->  unused 11200
//
// To read sensors instead, have io_next sleep for a period, fill in the inputs and return the rule.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "host.h"

#define MAX_WORD 63

static bool at_line_end;

static void send(const char *text) {
    while (*text) board_send(*text++);
}

static void send_int(int64_t number) {
    char digits[21] = {0}, *first = digits + 20;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do *--first = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) *--first = '-';
    send(first);
}

static void send_value(sno_type type, sno_value value) {
    if (type == SNO_UNIT) send("()");
    if (type == SNO_INT) send_int(value.as_int);
    if (type == SNO_BOOL) send(value.as_bool ? "true" : "false");
#if SNO_FLOATS
    if (type == SNO_FLOAT) {
        char text[32];
        snprintf(text, sizeof text, "%.17g", value.as_float);
        send(text);
    }
#endif
}

// Says whether the line has another word. One that is too long reads as "?".
static bool receive_word(char word[MAX_WORD + 1]) {
    uint32_t length = 0;
    while (!at_line_end) {
        char byte = board_receive();
        at_line_end = byte == '\n' || byte == '\r';
        if (at_line_end || byte == ' ' || byte == '\t') {
            if (length > 0) break;
        } else if (length <= MAX_WORD) {
            word[length++] = byte;
        }
    }
    if (length > MAX_WORD) word[0] = '?', length = 1;
    word[length] = 0;
    return length > 0;
}

static bool parse_int(const char *word, int64_t *number) {
    bool is_negative = *word == '-';
    word += is_negative;
    uint64_t size = 0, most = (uint64_t)INT64_MAX + is_negative;
    do {
        uint8_t digit = *word - '0';
        if (digit > 9 || size > (most - digit) / 10) return false;
        size = size * 10 + digit;
    } while (*++word);
    *number = is_negative ? -size : size;
    return true;
}

static bool parse_value(sno_type type, const char *word, sno_value *value) {
    if (type == SNO_BOOL) {
        value->as_bool = !strcmp(word, "true") || !strcmp(word, "1");
        return value->as_bool || !strcmp(word, "false") || !strcmp(word, "0");
    }
#if SNO_FLOATS
    if (type == SNO_FLOAT) {
        char *end;
        value->as_float = strtod(word, &end);
        return *end == 0;
    }
#endif
    return parse_int(word, &value->as_int);
}

// Gives what is wrong with the rest of the line, or NULL.
static const char *receive_inputs(const sno_rule *rule, sno_value *inputs) {
    char word[MAX_WORD + 1];
    for (int i = 0; i < rule->input_count; i++) {
        if (i == rule->prev) continue;
        if (!receive_word(word)) return "too few inputs";
        if (!parse_value(rule->inputs[i], word, &inputs[i])) return "an input is not of its type";
    }
    return receive_word(word) ? "too many inputs" : NULL;
}

static void send_error(const char *problem) {
    send("error ");
    send(problem);
    send("\r\n");
}

void io_start(const char *problem) {
    if (problem) send_error(problem);
    else send("ready\r\n");
}

const sno_rule *io_next(sno_value inputs[SNO_MAX_INPUTS]) {
    for (;;) {
        char word[MAX_WORD + 1];
        at_line_end = false;
        if (!receive_word(word)) continue;
        if (!strcmp(word, "usage")) {
            send("unused ");
            send_int(board_ram_unused());
            send("\r\n");
        } else {
            const sno_rule *rule = sno_rules, *end = sno_rules + sno_rule_count;
            while (rule < end && strcmp(rule->name, word)) rule++;
            const char *problem = rule < end ? receive_inputs(rule, inputs) : "no such rule";
            if (!problem) return rule;
            send_error(problem);
        }
        while (receive_word(word)) {}
    }
}

void io_output(const sno_rule *rule, sno_value result, const char *trap) {
    send(trap ? "safe " : "ok ");
    send_value(rule->result, result);
    if (trap) {
        send(" ");
        send(trap);
    }
    send("\r\n");
}
