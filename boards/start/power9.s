# Start-up code for a little-endian guest of a PAPR hypervisor. It lies at address zero, over the exception vectors.

	.abiversion 2

	.macro function name
	.global \name
	.type \name, @function
\name:
	.endm

	.macro address register, symbol
	lis \register, \symbol@h
	ori \register, \register, \symbol@l
	.endm

	.macro big_endian words:vararg
	.irp word, \words
	.byte \word >> 24, \word >> 16 & 255, \word >> 8 & 255, \word & 255
	.endr
	.endm

	.section .vectors, "ax"
	.org 0x100
# The processor starts big-endian, and returns from an interrupt to change that.
function _start
	big_endian 0x7d6000a6		# mfmsr r11
	big_endian 0x696b0001		# xori r11, r11, 1
	big_endian 0x7d7b03a6		# mtsrr1 r11
	big_endian 0x39601200		# li r11, 0x1200
	big_endian 0x7d7a03a6		# mtsrr0 r11
	big_endian 0x4c000024		# rfid

	.org 0x200
	.rept 0x1000 / 0x20
	bl trap
	.balign 0x20
	.endr

	.org 0x1200
	li r11, 1
	sldi r11, r11, 63		# 64-bit mode
	oris r11, r11, 0x0280		# AltiVec and VSX
	ori r11, r11, 0x3001		# Float, machine checks, little-endian
	mtmsrd r11
	isync
	li r3, 0x31c			# H_SET_MODE: exceptions are little-endian too
	li r4, 1
	li r5, 4
	li r6, 0
	li r7, 0
	sc 1

	address r3, __data_start
	address r4, __data_end
	address r5, __data_load
1:	cmpld r3, r4
	bge 2f
	ld r0, 0(r5)
	std r0, 0(r3)
	addi r3, r3, 8
	addi r5, r5, 8
	b 1b
2:	address r3, __bss_start
	address r4, __bss_end
	li r0, 0
3:	cmpld r3, r4
	bge 4f
	std r0, 0(r3)
	addi r3, r3, 8
	b 3b

4:	address r1, __stack_top
	stdu r0, -96(r1)
	address r2, .TOC.
	bl main
	nop
function lathe_exit
	li r3, 0
	ori r3, r3, 0xf000		# QEMU's call to its run-time services
	address r4, power_off
	sc 1
	b .

trap:
	mflr r3
	subi r3, r3, 4
	mfsrr0 r4
function lathe_fault
	li r3, 1
	b lathe_exit

function lathe_putchar
	sldi r6, r3, 56
	li r3, 0x58			# H_PUT_TERM_CHAR
	li r4, 0
	li r5, 1
	sc 1
	blr

function lathe_clock_start
	mftb r3
	blr

function lathe_clock_since
	mftb r4
	sub r3, r4, r3
	blr

	.data
	.balign 4
power_off:
	big_endian 0x2003, 2, 1, 0, 0, 0
