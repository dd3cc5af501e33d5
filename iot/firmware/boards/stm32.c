// STM32F072, STM32F103 and STM32F4, on the internal clock that each starts with.
// Pins 0 to 47 are PA0 to PC15. The serial port is USART1, on PA9 and PA10.
#include "cortex_m.h"

#if defined(BOARD_stm32f0)
#define HERTZ 8000000
#define PORTS 0x48000000
#define USART1 0x40013800
#define ENABLE_CLOCKS() (REGISTER(0x40021014) |= 7 << 17, REGISTER(0x40021018) |= 1 << 14)
enum { STATUS = 0x1C, RECEIVED = 0x24, TO_SEND = 0x28, BAUD_RATE = 0x0C, CONTROL = 0x00, ON = 1 };
enum { INPUTS = 0x10, SET_RESET = 0x18, USART_FUNCTION = 1 };
#elif defined(BOARD_stm32f1)
#define HERTZ 8000000
#define PORTS 0x40010800
#define USART1 0x40013800
#define ENABLE_CLOCKS() (REGISTER(0x40021018) |= 7 << 2 | 1 << 14)
enum { STATUS = 0x00, RECEIVED = 0x04, TO_SEND = 0x04, BAUD_RATE = 0x08, CONTROL = 0x0C, ON = 1 << 13 };
enum { INPUTS = 0x08, SET_RESET = 0x10 };
#else
#define HERTZ 16000000
#define PORTS 0x40020000
#define USART1 0x40011000
#define ENABLE_CLOCKS() (REGISTER(0x40023830) |= 7, REGISTER(0x40023844) |= 1 << 4)
enum { STATUS = 0x00, RECEIVED = 0x04, TO_SEND = 0x04, BAUD_RATE = 0x08, CONTROL = 0x0C, ON = 1 << 13 };
enum { INPUTS = 0x10, SET_RESET = 0x18, USART_FUNCTION = 7 };
#endif

#define USART(offset) REGISTER(USART1 + (offset))
#define PORT(pin, offset) REGISTER(PORTS + 0x400 * ((pin) / 16) + (offset))
enum { RX_FULL = 1 << 5, TX_EMPTY = 1 << 7, RX_AND_TX = 3 << 2, TX_PIN = 9, RX_PIN = 10 };

const uint8_t board_pin_count = 48;

// Sets the pin's field in an array of `bits`-wide fields that starts at `offset` in its port.
static void configure(uint8_t pin, uint32_t offset, uint32_t bits, uint32_t value) {
    uint32_t position = pin % 16 * bits, shift = position % 32;
    volatile uint32_t *word = &PORT(pin, offset + position / 32 * 4);
    *word = (*word & ~(((1u << bits) - 1) << shift)) | value << shift;
}

void board_init(void) {
    ENABLE_CLOCKS();
#ifdef BOARD_stm32f1
    configure(TX_PIN, 0x00, 4, 0xA);
#else
    for (uint8_t pin = TX_PIN; pin <= RX_PIN; pin++) {
        configure(pin, 0x20, 4, USART_FUNCTION);
        configure(pin, 0x00, 2, 2);
    }
#endif
#ifdef BOARD_stm32f0
    USART(0x08) = 1 << 12; // An overrun must not stop the receiver.
#endif
    USART(BAUD_RATE) = (HERTZ + 57600) / 115200;
    USART(CONTROL) = ON | RX_AND_TX;
}

char board_receive(void) {
    while (!(USART(STATUS) & RX_FULL)) {}
    return USART(RECEIVED);
}

void board_send(char byte) {
    while (!(USART(STATUS) & TX_EMPTY)) {}
    USART(TO_SEND) = (uint8_t)byte;
}

void board_pin_mode(uint8_t pin, bool is_output) {
#ifdef BOARD_stm32f1
    configure(pin, 0x00, 4, is_output ? 0x2 : 0x4);
#else
    configure(pin, 0x00, 2, is_output);
#endif
}

bool board_pin_read(uint8_t pin) {
    return PORT(pin, INPUTS) >> pin % 16 & 1;
}

void board_pin_write(uint8_t pin, bool level) {
    PORT(pin, SET_RESET) = 1u << (pin % 16 + (level ? 0 : 16));
}

void board_sleep(uint32_t milliseconds) {
    systick_sleep(milliseconds, HERTZ);
}
