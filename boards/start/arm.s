@ Start-up code for Armv8.1-M. Symbols in capitals come from the board file.

	.syntax unified
	.thumb

	.equ SYSTICK, 0xe000e010
	.equ CCR, 0xe000ed14
	.equ CPACR, 0xe000ed88
	.equ DEMCR, 0xe000edfc
	.equ DWT, 0xe0001000

	.macro function name
	.global \name
	.type \name, %function
\name:
	.endm

	.section .vectors, "a"
	.word __stack_top, _start
	.rept 14
	.word lathe_fault
	.endr

	.text
function _start
	ldr r0, =CPACR
	mov r1, #0xf << 20		@ The float and vector units
	str r1, [r0]
	ldr r0, =CCR
	ldr r1, [r0]
	orr r1, #1 << 19		@ Without the loop cache, `le` is an ordinary branch
	str r1, [r0]
	dsb
	isb

	ldr r0, =__data_start
	ldr r1, =__data_end
	ldr r2, =__data_load
1:	cmp r0, r1
	itt lo
	ldrlo r3, [r2], #4
	strlo r3, [r0], #4
	blo 1b
	ldr r0, =__bss_start
	ldr r1, =__bss_end
	movs r3, #0
2:	cmp r0, r1
	it lo
	strlo r3, [r0], #4
	blo 2b

	bl main
function lathe_exit
	ldr r1, =0x20026		@ ADP_Stopped_ApplicationExit
	mov r2, r0
	push {r1, r2}
	movs r0, #0x20			@ SYS_EXIT_EXTENDED
	mov r1, sp
	bkpt 0xab
	b .

function lathe_fault
	movs r0, #1
	b lathe_exit

function lathe_putchar
	.ifdef UART
	ldr r1, =UART
	strb r0, [r1]
	.else
	push {r0, r1}
	movs r0, #3			@ SYS_WRITEC
	mov r1, sp
	bkpt 0xab
	add sp, #8
	.endif
	bx lr

	.ifdef COUNT_WITH_DWT
function lathe_clock_start
	ldr r1, =DEMCR
	ldr r0, [r1]
	orr r0, #1 << 24		@ TRCENA
	str r0, [r1]
	ldr r1, =DWT
	ldr r0, [r1]
	orr r0, #1			@ CYCCNTENA
	str r0, [r1]
	ldr r0, [r1, #4]
	bx lr

function lathe_clock_since
	ldr r1, =DWT
	ldr r1, [r1, #4]
	subs r0, r1, r0
	bx lr
	.else
@ SysTick has 24 bits. It starts anew each time, so that its flag tells of an overflow.
function lathe_clock_start
	ldr r1, =SYSTICK
	movs r0, #0
	str r0, [r1]
	mvn r0, #0xff000000
	str r0, [r1, #4]
	str r0, [r1, #8]
	movs r2, #5			@ On, at the processor's clock
	str r2, [r1]
	bx lr

function lathe_clock_since
	ldr r1, =SYSTICK
	ldr r2, [r1, #8]
	ldr r1, [r1]
	subs r0, r2
	tst r1, #1 << 16
	it ne
	movne r0, #-1
	bx lr
	.endif
