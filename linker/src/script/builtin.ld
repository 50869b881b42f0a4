ENTRY(_start)
SECTIONS {
  . = SEGMENT_START("text-segment", 0x8000);                                           @arm
  . = SEGMENT_START("text-segment", 0x10000);                                          @rv
  . = SEGMENT_START("text-segment", 0x10000000);                                       @ppc
  PROVIDE(__executable_start = .);
  . += SIZEOF_HEADERS;                                                                 @rv ppc

  /* Read-only */
  .note.gnu.build-id : { *(.note.gnu.build-id) }
  .rela.iplt : {                                                                       @rv ppc
    PROVIDE_HIDDEN(__rela_iplt_start = .);                                             @rv ppc
    *(.rela.iplt)                                                                      @rv ppc
    PROVIDE_HIDDEN(__rela_iplt_end = .);                                               @rv ppc
  }                                                                                    @rv ppc
  .init : { KEEP(*(SORT_NONE(.init))) }
  .text : {
    /* Code that runs seldom, once or often is gathered, for the caches' sake. */
    *(.text.unlikely .text.unlikely.* .text.*_unlikely)
    *(.text.exit .text.exit.*)
    *(.text.startup .text.startup.*)
    *(.text.hot .text.hot.*)
    *(SORT(.text.sorted.*))
    *(.text .text.* .gnu.linkonce.t.*)
  }
  .fini : { KEEP(*(SORT_NONE(.fini))) }
  PROVIDE(etext = .); PROVIDE(_etext = .); PROVIDE(__etext = .);
  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }
  .rodata1 : { *(.rodata1) }
  .sdata2 : { *(.sdata2 .sdata2.*) }                                                   @rv ppc
  .sbss2 : { *(.sbss2 .sbss2.*) }                                                      @rv ppc
  .ARM.extab : { *(.ARM.extab*) }                                                      @arm
  .ARM.exidx : {                                                                       @arm
    PROVIDE_HIDDEN(__exidx_start = .);                                                 @arm
    *(.ARM.exidx*)                                                                     @arm
    PROVIDE_HIDDEN(__exidx_end = .);                                                   @arm
  }                                                                                    @arm
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : ONLY_IF_RO { KEEP(*(.eh_frame)) }
  .gcc_except_table : ONLY_IF_RO { *(.gcc_except_table .gcc_except_table.*) }

  /* Writable, on pages of its own without a gap in the file */
  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
  .eh_frame : ONLY_IF_RW { KEEP(*(.eh_frame)) }
  .gcc_except_table : ONLY_IF_RW { *(.gcc_except_table .gcc_except_table.*) }
  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) *(.tcommon) }
  .preinit_array : {
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
  }
  /* The start files keep their own .ctors and .dtors, which are list ends and not functions. */
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .ctors))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .dtors))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }
  .ctors : { KEEP(*(.ctors)) }
  .dtors : { KEEP(*(.dtors)) }
  .data.rel.ro : { *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.*) }
  .got2 : { *(.got2) }                                                                 @ppc32
  .got : { *(.got) }                                                                   @arm ppc32
  .got : ALIGN(256) { *(.got .toc) }                                                   @ppc64
  .iplt : { *(.iplt) }                                                                 @rv ppc
  .data : {
    __data_start = .;                                                                  @arm
    __DATA_BEGIN__ = .;                                                                @rv
    *(.data .data.* .gnu.linkonce.d.*)
  }
  .data1 : { *(.data1) }
  .got : { *(.got) }                                                                   @rv
  .sdata : {                                                                           @rv ppc
    __SDATA_BEGIN__ = .;                                                               @rv
    *(.srodata.cst16) *(.srodata.cst8) *(.srodata.cst4) *(.srodata.cst2)               @rv
    *(.srodata .srodata.*)                                                             @rv
    *(.sdata .sdata.*)                                                                 @rv ppc
  }                                                                                    @rv ppc
  _edata = .; PROVIDE(edata = .);
  .persistent : {                                                                      @arm
    . = ALIGN(4); PROVIDE(__persistent_start = .);                                     @arm
    *(.persistent .persistent.*)                                                       @arm
    . = ALIGN(4); PROVIDE(__persistent_end = .);                                       @arm
  }                                                                                    @arm

  /* Zeroed. Data that this script does not name goes before the move of `.`, and so is not zeroed. */
  . = .;
  __bss_start = .;
  __bss_start__ = .;                                                                   @arm
  .sbss : {                                                                            @rv ppc
    PROVIDE(__sbss_start = .);                                                         @ppc32
    *(.sbss .sbss.*) *(.scommon)                                                       @rv ppc
    PROVIDE(__sbss_end = .);                                                           @ppc32
  }                                                                                    @rv ppc
  .bss : {
    *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON)
    . = ALIGN(4);                                                                      @arm rv32 ppc32
    . = ALIGN(8);                                                                      @rv64 ppc64
  }
  _bss_end__ = .; __bss_end__ = .;                                                     @arm
  .noinit (NOLOAD) : {                                                                 @arm
    . = ALIGN(4); PROVIDE(__noinit_start = .);                                         @arm
    *(.noinit .noinit.*)                                                               @arm
    . = ALIGN(4); PROVIDE(__noinit_end = .);                                           @arm
  }                                                                                    @arm
  . = ALIGN(4);                                                                        @arm rv32 ppc32
  . = ALIGN(8);                                                                        @rv64 ppc64
  __end__ = .;                                                                         @arm
  __BSS_END__ = .;                                                                     @rv
  /* gp reaches all small data, and as much else as it can. */                         @rv
  __global_pointer$ = MIN(__SDATA_BEGIN__ + 2K, MAX(__DATA_BEGIN__ + 2K, . - 2K));     @rv
  _end = .; PROVIDE(end = .);
  .stack 0x80000 : { _stack = .; *(.stack) }                                           @arm

  .comment 0 : { *(.comment) }
}
