/* The sizes come from the Makefile. The heap grows up from the data, and the stack down from the top. */
MEMORY {
    flash (rx) : ORIGIN = flash_start, LENGTH = flash_bytes
    ram (rw) : ORIGIN = 0x20000000, LENGTH = ram_bytes
}

ENTRY(reset)
EXTERN(vectors)

SECTIONS {
    .text : { KEEP(*(.boot)) KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
    .bss (NOLOAD) : { *(.bss*) *(COMMON) . = ALIGN(8); heap_start = .; } > ram
    data_image = LOADADDR(.data);
    stack_top = ORIGIN(ram) + LENGTH(ram);
}
