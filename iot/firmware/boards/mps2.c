// Arm's MPS2 with the AN385 image, a Cortex-M3 that QEMU emulates. The pins are its eight LEDs.
#include "cortex_m.h"

#define UART(offset) REGISTER(0x40004000 + (offset))
enum { DATA = 0x00, STATE = 0x04, CONTROL = 0x08, DIVIDER = 0x10 };
enum { TX_FULL = 1, RX_FULL = 2 };

#define LEDS REGISTER(0x4002F004)
#define HERTZ 25000000

const uint8_t board_pin_count = 8;

void board_init(void) {
    UART(DIVIDER) = HERTZ / 115200;
    UART(CONTROL) = 3;
}

char board_receive(void) {
    while (!(UART(STATE) & RX_FULL)) {}
    return UART(DATA);
}

void board_send(char byte) {
    while (UART(STATE) & TX_FULL) {}
    UART(DATA) = (uint8_t)byte;
}

void board_pin_mode(uint8_t pin, bool is_output) {}

bool board_pin_read(uint8_t pin) {
    return LEDS >> pin & 1;
}

void board_pin_write(uint8_t pin, bool level) {
    LEDS = (LEDS & ~(1u << pin)) | (uint32_t)level << pin;
}

void board_sleep(uint32_t milliseconds) {
    systick_sleep(milliseconds, HERTZ);
}
