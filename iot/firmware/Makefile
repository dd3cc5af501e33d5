# make            builds build/BOARD/firmware.elf and firmware.bin
# make emulate    runs the same rules under QEMU, with this terminal as the serial port
# make wasm3      only fetches wasm3's sources; `make WASM3=DIR` uses a copy of your own
include config.mk
MAKEFLAGS += --no-builtin-rules

WASM3 ?= wasm3
CROSS ?= arm-none-eabi-

# The core, the start of the flash, and the board layer.
board.microbit   = cortex-m0     0x00000000 microbit
board.mps2-an385 = cortex-m3     0x00000000 mps2
board.rp2040     = cortex-m0plus 0x10000000 rp2040
board.stm32f0    = cortex-m0     0x08000000 stm32
board.stm32f1    = cortex-m3     0x08000000 stm32
board.stm32      = cortex-m4     0x08000000 stm32
board.nrf5340    = cortex-m33    0x00000000 nrf5340
board = $(board.$(BOARD))

OUT = build/$(BOARD)
SOURCES = host io rules interpreter boards/cortex_m boards/$(word 3,$(board))
WASM3_SOURCES = m3_bind m3_code m3_core m3_function m3_module m3_parse
OBJECTS = $(SOURCES:%=$(OUT)/%.o) $(WASM3_SOURCES:%=$(OUT)/wasm3/%.o)

MACHINE = -mcpu=$(word 1,$(board)) -mthumb -mfloat-abi=soft --specs=nano.specs
COMPILE = $(CROSS)gcc $(MACHINE) -Os -ffunction-sections -fdata-sections -MMD -MP \
	-I. -isystem $(WASM3) -include wasm3_config.h -DBOARD_$(subst -,_,$(BOARD)) $(CFLAGS)
LINK = $(CROSS)gcc $(MACHINE) --specs=nosys.specs -nostartfiles -Wl,--gc-sections \
	-Wl,--defsym=flash_start=$(word 2,$(board)) \
	-Wl,--defsym=flash_bytes=$(FLASH_BYTES),--defsym=ram_bytes=$(RAM_BYTES) -T boards/cortex_m.ld

.PHONY: all emulate clean
ifeq ($(board),)
all: $(WASM3)
	PLATFORMIO_BUILD_FLAGS="$(CFLAGS)" pio run --environment $(BOARD)
else
all: $(OUT)/firmware.bin
endif

emulate:
	$(MAKE) BOARD=$(EMULATOR)
	qemu-system-arm -machine $(EMULATOR) -display none -monitor none -serial stdio \
		-kernel build/$(EMULATOR)/firmware.elf

clean:
	rm -rf build

wasm3:
	sh fetch-wasm3.sh

$(OUT)/firmware.bin: $(OUT)/firmware.elf
	$(CROSS)objcopy -O binary $< $@
	$(CROSS)size $<

$(OUT)/firmware.elf: $(OBJECTS) boards/cortex_m.ld config.mk
	$(LINK) $(OBJECTS) -lm $(LDFLAGS) -o $@

$(OUT)/wasm3/%.o: | $(WASM3)
	@mkdir -p $(@D)
	$(COMPILE) -c $(WASM3)/$*.c -o $@

$(OUT)/%.o: %.c | $(WASM3)
	@mkdir -p $(@D)
	$(COMPILE) -Wall -c $< -o $@

-include $(OBJECTS:.o=.d)
