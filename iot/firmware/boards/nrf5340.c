// The nRF5340's application core, in secure mode. Pin n is P0.n.
// The serial port is on P0.20 and P0.22, as on the development kit.
#include "cortex_m.h"

#define UARTE(offset) REGISTER(0x50008000 + (offset))
enum { START_RX = 0x000, START_TX = 0x008, RX_ENDED = 0x110, TX_ENDED = 0x120, ENABLE = 0x500 };
enum { TX_PIN = 0x50C, RX_PIN = 0x514, BAUD_RATE = 0x524 };
enum { RX_BUFFER = 0x534, RX_COUNT = 0x538, TX_BUFFER = 0x544, TX_COUNT = 0x548 };

#define GPIO(offset) REGISTER(0x50842500 + (offset))
enum { OUT_SET = 0x008, OUT_CLEAR = 0x00C, IN = 0x010, PIN_CONFIG = 0x200 };

const uint8_t board_pin_count = 32;

// The port reads and writes RAM by itself.
static volatile char received, to_send;

void board_init(void) {
    board_pin_write(20, true);
    board_pin_mode(20, true);
    board_pin_mode(22, false);
    UARTE(TX_PIN) = 20;
    UARTE(RX_PIN) = 22;
    UARTE(BAUD_RATE) = 0x01D60000; // 115200
    UARTE(RX_BUFFER) = (uintptr_t)&received;
    UARTE(RX_COUNT) = 1;
    UARTE(TX_BUFFER) = (uintptr_t)&to_send;
    UARTE(TX_COUNT) = 1;
    UARTE(ENABLE) = 8;
}

char board_receive(void) {
    UARTE(RX_ENDED) = 0;
    UARTE(START_RX) = 1;
    while (!UARTE(RX_ENDED)) {}
    return received;
}

void board_send(char byte) {
    to_send = byte;
    UARTE(TX_ENDED) = 0;
    UARTE(START_TX) = 1;
    while (!UARTE(TX_ENDED)) {}
}

void board_pin_mode(uint8_t pin, bool is_output) {
    GPIO(PIN_CONFIG + 4 * pin) = is_output;
}

bool board_pin_read(uint8_t pin) {
    return GPIO(IN) >> pin & 1;
}

void board_pin_write(uint8_t pin, bool level) {
    GPIO(level ? OUT_SET : OUT_CLEAR) = 1u << pin;
}

void board_sleep(uint32_t milliseconds) {
    systick_sleep(milliseconds, 64000000);
}
