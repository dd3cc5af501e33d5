// The RP2040, running from its 12 MHz crystal. Pin n is GPn. The serial port is on GP0 and GP1.
#include "cortex_m.h"

#define CRYSTAL(offset) REGISTER(0x40024000 + (offset))
enum { CRYSTAL_CONTROL = 0x00, CRYSTAL_STATUS = 0x04, CRYSTAL_DELAY = 0x0C };

#define CLOCKS(offset) REGISTER(0x40008000 + (offset))
enum { REFERENCE_CLOCK = 0x30, SYSTEM_CLOCK = 0x3C, PERIPHERAL_CLOCK = 0x48 };

#define RELEASE_RESETS REGISTER(0x4000F000)
#define RESETS_DONE REGISTER(0x4000C008)
enum { PINS_PADS_AND_UART = 1 << 5 | 1 << 8 | 1 << 22 };

#define UART(offset) REGISTER(0x40034000 + (offset))
enum { DATA = 0x00, FLAGS = 0x18, DIVIDER = 0x24, FRACTION = 0x28, FORMAT = 0x2C, CONTROL = 0x30 };
enum { RX_EMPTY = 1 << 4, TX_FULL = 1 << 5 };

#define PIN_FUNCTION(pin) REGISTER(0x40014004 + 8 * (pin))
enum { FOR_UART = 2, FOR_SOFTWARE = 5 };

#define SIO(offset) REGISTER(0xD0000000 + (offset))
enum { IN = 0x04, OUT_SET = 0x14, OUT_CLEAR = 0x18, DRIVE_SET = 0x24, DRIVE_CLEAR = 0x28 };

// The ROM runs the first 256 bytes of the flash if they end in their CRC-32/MPEG-2. These set the
// flash interface to plain 03h reads, which every chip understands, and enter the vector table.
__asm__(
    "    .pushsection .boot, \"ax\", %progbits\n"
    "    .syntax unified\n"
    "    ldr r3, =0x18000000\n"
    "    movs r0, #0\n"
    "    str r0, [r3, #0x08]\n" // Off while it is set up.
    "    str r0, [r3, #0x04]\n" // One frame in a transfer.
    "    movs r0, #4\n"
    "    str r0, [r3, #0x14]\n" // A quarter of the clock.
    "    ldr r0, =0x001F0300\n"
    "    str r0, [r3, #0x00]\n" // Reads of 32 bits.
    "    ldr r0, =0x03000218\n"
    "    ldr r1, =0x180000F4\n"
    "    str r0, [r1]\n" // The command 03h and a 24-bit address.
    "    movs r0, #1\n"
    "    str r0, [r3, #0x08]\n"
    "    ldr r0, =0x10000100\n"
    "    ldr r1, =0xE000ED08\n"
    "    str r0, [r1]\n"
    "    ldmia r0, {r0, r1}\n"
    "    msr msp, r0\n"
    "    bx r1\n"
    "    .ltorg\n"
    "    .org 252\n"
    "    .word 0xAEF5D9DE\n"
    "    .popsection\n");

const uint8_t board_pin_count = 30;

void board_init(void) {
    CRYSTAL(CRYSTAL_DELAY) = 47;
    CRYSTAL(CRYSTAL_CONTROL) = 0xFABAA0;
    while (!(CRYSTAL(CRYSTAL_STATUS) >> 31)) {}
    CLOCKS(REFERENCE_CLOCK) = 2;
    CLOCKS(SYSTEM_CLOCK) = 0;
    CLOCKS(PERIPHERAL_CLOCK) = 1 << 11;
    RELEASE_RESETS = PINS_PADS_AND_UART;
    while (~RESETS_DONE & PINS_PADS_AND_UART) {}
    UART(DIVIDER) = 6; // 115200
    UART(FRACTION) = 33;
    UART(FORMAT) = 0x70;
    UART(CONTROL) = 0x301;
    PIN_FUNCTION(0) = FOR_UART;
    PIN_FUNCTION(1) = FOR_UART;
}

char board_receive(void) {
    while (UART(FLAGS) & RX_EMPTY) {}
    return UART(DATA);
}

void board_send(char byte) {
    while (UART(FLAGS) & TX_FULL) {}
    UART(DATA) = (uint8_t)byte;
}

void board_pin_mode(uint8_t pin, bool is_output) {
    SIO(is_output ? DRIVE_SET : DRIVE_CLEAR) = 1u << pin;
    PIN_FUNCTION(pin) = FOR_SOFTWARE;
}

bool board_pin_read(uint8_t pin) {
    return SIO(IN) >> pin & 1;
}

void board_pin_write(uint8_t pin, bool level) {
    SIO(level ? OUT_SET : OUT_CLEAR) = 1u << pin;
}

void board_sleep(uint32_t milliseconds) {
    systick_sleep(milliseconds, 12000000);
}
