/* newlib copies no data, so it stays in the ITCM, which only the emulated chip takes for flash. */
SECTIONS {
    .text 0 : { LONG(__stack) LONG(_start | 1) *(.text .text.* .rodata .rodata.*) KEEP(*(.init)) KEEP(*(.fini)) }
    .data : { *(.data .data.*) }
    .bss 0x20000000 : { __bss_start__ = .; *(.bss .bss.* COMMON) __bss_end__ = .; }
    end = .;
    __end__ = .;
    __stack = 0x20080000;
}
