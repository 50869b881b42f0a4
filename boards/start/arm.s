@ Start-up code for Armv8.1-M. Symbols in capitals come from the board file.

	.syntax unified
	.thumb

	.equ SYSTICK, 0xe000e010
	.equ SCB, 0xe000ed00
	.equ CPUID, 0x00
	.equ CCR, 0x14
	.equ CLIDR, 0x78
	.equ CCSIDR, 0x80
	.equ CSSELR, 0x84
	.equ CPACR, 0x88
	.equ ICIALLU, 0x250
	.equ DCISW, 0x260
	.equ MSCR, 0xe001e000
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
	ldr r0, =SCB
	mov r1, #0xf << 20		@ The float and vector units
	str r1, [r0, #CPACR]
	ldr r7, [r0, #CCR]
	orr r7, #3 << 18		@ Branch prediction, and the loop cache, without which `le` is an ordinary branch

	ldr r6, [r0, #CLIDR]
	ands r6, #3			@ Bit 0 for an instruction cache, and bit 1 for a data cache
	beq .Lconfigure
	ldr r1, [r0, #CPUID]
	ubfx r1, r1, #4, #12
	subw r1, r1, #0xd22		@ The M55, M85 and M52 have a second pair of switches
	cmp r1, #2
	bhi .Linstruction_cache
	ldr r1, =MSCR
	ldr r2, [r1]
	orr r2, #3 << 12
	str r2, [r1]

.Linstruction_cache:
	movs r1, #0
	tst r6, #1
	itt ne
	strne r1, [r0, #ICIALLU]
	orrne r7, #1 << 17

@ A data cache that a boot loader has left on may hold the only copy of something.
	tst r6, #2
	beq .Lconfigure
	tst r7, #1 << 16
	bne .Lconfigure
	orr r7, #1 << 16
	str r1, [r0, #CSSELR]
	dsb
	ldr r1, [r0, #CCSIDR]
	ubfx r2, r1, #13, #15		@ The last set
	ubfx r3, r1, #3, #10		@ The last way
	clz r4, r3
.Lset:	mov r5, r3
.Lway:	lsl r1, r5, r4
	orr r1, r1, r2, lsl #5
	str r1, [r0, #DCISW]
	subs r5, #1
	bhs .Lway
	subs r2, #1
	bhs .Lset

.Lconfigure:
	dsb
	str r7, [r0, #CCR]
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
