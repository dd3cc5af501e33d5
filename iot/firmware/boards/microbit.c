// The micro:bit's nRF51822, a Cortex-M0 that QEMU emulates. Pin n is P0.n.
#include "cortex_m.h"

#define UART(offset) REGISTER(0x40002000 + (offset))
enum { START_RX = 0x000, START_TX = 0x008, RX_READY = 0x108, TX_READY = 0x11C, ENABLE = 0x500 };
enum { TX_PIN = 0x50C, RX_PIN = 0x514, RXD = 0x518, TXD = 0x51C, BAUD_RATE = 0x524 };

#define GPIO(offset) REGISTER(0x50000000 + (offset))
enum { OUT_SET = 0x508, OUT_CLEAR = 0x50C, IN = 0x510, PIN_CONFIG = 0x700 };

// The chip has no SysTick. This timer counts microseconds.
#define TIMER(offset) REGISTER(0x40008000 + (offset))
enum { START = 0x000, STOP = 0x004, CLEAR = 0x00C, REACHED = 0x140, PRESCALER = 0x510, COMPARE = 0x540 };

const uint8_t board_pin_count = 32;

void board_init(void) {
    UART(TX_PIN) = 24;
    UART(RX_PIN) = 25;
    UART(BAUD_RATE) = 0x01D7E000; // 115200
    UART(ENABLE) = 4;
    UART(START_RX) = 1;
    UART(START_TX) = 1;
    TIMER(PRESCALER) = 4;
    TIMER(COMPARE) = 1000;
}

char board_receive(void) {
    while (!UART(RX_READY)) {}
    UART(RX_READY) = 0;
    return UART(RXD);
}

void board_send(char byte) {
    UART(TX_READY) = 0;
    UART(TXD) = (uint8_t)byte;
    while (!UART(TX_READY)) {}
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
    while (milliseconds--) {
        TIMER(CLEAR) = 1;
        TIMER(REACHED) = 0;
        TIMER(START) = 1;
        while (!TIMER(REACHED)) {}
        TIMER(STOP) = 1;
    }
}
