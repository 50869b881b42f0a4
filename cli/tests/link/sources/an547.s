@ The least that newlib's start-up needs on QEMU's AN547 board.
	.syntax unified
	.section .vectors, "axR"
	.word 0x20080000, reset
	.thumb_func
reset:
	ldr r0, =0xe000ed88	@ Turn the float unit on.
	ldr r1, =0xf00000
	str r1, [r0]
	isb
	b _start		@ Far enough to need a veneer.

@ The C library would put its stack and heap where the vectors are.
	.text
	.global _stack_init
	.thumb_func
_stack_init:
	ldr r0, =0x62000000
	mov sp, r0
	ldr r0, =__heap_limit
	ldr r1, =0x61000000
	str r1, [r0]
	bx lr
