SECTIONS {
  .vectors 0 : { *(.vectors) }
  .text 0x21000000 : { *(.text*) }
  .rodata : { *(.rodata*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  .data ALIGN(4096) : { writable_start = .; *(.data*) }
  .bss : { *(.bss*) *(COMMON) }
}
