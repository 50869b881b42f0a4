/* Lathe puts the board's MEMORY, with the regions `code` and `data`, before this. */
ENTRY(_start)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .sfpr)
    } > code
    .rodata : { *(.rodata .rodata.* .srodata .srodata.* .sdata2 .sdata2.*) } > code
    .ARM.extab : { *(.ARM.extab .ARM.extab.*) } > code
    .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > code

    /* First, so that it has the same address in every build. */
    .lathe_arena (NOLOAD) : { *(.lathe_arena) } > data

    .data : ALIGN(256) {
        __data_start = .;
        *(.data .data.*)
        *(.got .toc .got2)
        __global_pointer$ = . + 0x800;
        _SDA_BASE_ = . + 0x8000;
        *(.sdata .sdata.*)
        . = ALIGN(8);
        __data_end = .;
    } > data AT> code
    __data_load = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
        __bss_end = .;
    } > data

    __stack_top = (ORIGIN(data) + LENGTH(data)) & ~15;
    ASSERT(__bss_end + 16K <= __stack_top, "less than 16 KiB of the board's data memory is left for the stack")

    /DISCARD/ : { *(.eh_frame .note.*) }
}
