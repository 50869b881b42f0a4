/* The secure aliases of the AN547's tightly coupled memories. */
MEMORY { code : o = 0x10000000, l = 64K  callable : o = 0x10010000, l = 1K  data : o = 0x30000000, l = 64K }
ENTRY(reset)
SECTIONS {
  .text : { LONG(ORIGIN(data) + LENGTH(data)) LONG(reset | 1) *(.text* .rodata*) } > code
  .gnu.sgstubs : { *(.gnu.sgstubs*) } > callable
  .bss : { *(.bss*) } > data
  gateways_start = ADDR(.gnu.sgstubs);
  gateways_end = gateways_start + SIZEOF(.gnu.sgstubs);
}
