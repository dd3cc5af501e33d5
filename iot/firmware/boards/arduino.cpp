// Any 32-bit board with an Arduino core, the ESP32 among them. Pins have their Arduino numbers.
#include <Arduino.h>

#include "board.h"

extern "C" void sno_main(void);

// The ESP32's core gives a sketch 8 KiB of stack.
static const uintptr_t STACK_BYTES = 7 * 1024;
static uintptr_t stack_floor;

const uint8_t board_pin_count = NUM_DIGITAL_PINS;

void board_init(void) {
    Serial.begin(115200);
}

char board_receive(void) {
    while (!Serial.available()) delay(1);
    return Serial.read();
}

void board_send(char byte) {
    Serial.write(byte);
}

void board_pin_mode(uint8_t pin, bool is_output) {
    pinMode(pin, is_output ? OUTPUT : INPUT);
}

bool board_pin_read(uint8_t pin) {
    return digitalRead(pin) == HIGH;
}

void board_pin_write(uint8_t pin, bool level) {
    digitalWrite(pin, level ? HIGH : LOW);
}

void board_sleep(uint32_t milliseconds) {
    delay(milliseconds);
}

uintptr_t board_stack_floor(void) {
    return stack_floor;
}

int32_t board_ram_unused(void) {
    return -1;
}

void setup() {
    stack_floor = (uintptr_t)__builtin_frame_address(0) - STACK_BYTES;
    sno_main();
}

void loop() {}
