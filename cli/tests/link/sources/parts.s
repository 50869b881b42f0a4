@ Sections of every kind, for scripts to arrange.
	.syntax unified
	.thumb
	.macro part name, flags, alignment, size, kind=%progbits
	.section \name, "\flags", \kind
	.balign \alignment
	.global at\name
at\name:
	.ifc \kind, %nobits
	.space \size
	.else
	.space \size, \size
	.endif
	.endm

	.text
	.global _start
	.thumb_func
_start:	bl helper
	movw r0, #:lower16:at.data + 2
	movt r0, #:upper16:at.data + 2
	.balign 4
	.word at.bss, handler
	.weak handler

	.section .text.helper, "ax"
	.global helper
	.thumb_func
helper:	b.w _start

	part .text.unused, ax, 2, 6
	part .rodata, a, 8, 5
	part .rodata.c, a, 1, 3
	part .rodata.a, a, 4, 7
	part .rodata.b, a, 16, 2
	part .data, aw, 4, 10
	part .data.wide, aw, 32, 4
	part .bss, aw, 8, 20, %nobits
	part .init_array.200, aw, 4, 4, %init_array
	part .init_array.30, aw, 4, 8, %init_array
	part .one, ax, 4, 12
	part .two, ax, 4, 24
	part stray_code, ax, 4, 4
	part stray_data, aw, 4, 4
	part stray_zeros, aw, 4, 4, %nobits
	.comm common, 12, 4
