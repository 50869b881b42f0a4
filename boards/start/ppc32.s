# Start-up code for e500 cores. Symbols in capitals come from the board file.

	.equ IVPR, 63
	.equ TIME_BASE, 268
	.equ IVOR0, 400
	.equ MAS0, 624
	.equ MAS7, 944
	.equ L1CSR0, 1010
	.equ L1CSR1, 1011

	.macro function name
	.global \name
	.type \name, @function
\name:
	.endm

	.macro constant register, value
	lis \register, (\value)@h
	ori \register, \register, (\value)@l
	.endm

	.macro set_spr number, value
	constant r3, \value
	mtspr \number, r3
	.endm

# Empties a cache and turns it on. One that is on already may hold the only copy of something.
	.macro enable_cache control
	mfspr r3, \control
	andi. r0, r3, 1
	bne 2f
	ori r4, r3, 2
	msync
	isync
	mtspr \control, r4
	isync
1:	mfspr r4, \control
	andi. r0, r4, 2
	bne 1b
	ori r3, r3, 1
	msync
	isync
	mtspr \control, r3
	isync
2:
	.endm

	.section .vectors, "ax"
handlers:
	.set .Lvector, 0
	.rept 16
	li r3, .Lvector
	mfsrr0 r4
	b lathe_fault
	.balign 16
	.set .Lvector, .Lvector + 1
	.endr

function _start
	set_spr IVPR, handlers
	.set .Lvector, 0
	.rept 16
	set_spr (IVOR0+.Lvector), (handlers+16*.Lvector)
	.set .Lvector, .Lvector + 1
	.endr
	mfmsr r3
	ori r3, r3, 0x3000		# Float and machine checks
	mtmsr r3

# Map the megabyte of devices around the console, uncached, at the low half of its address.
	set_spr MAS0, 0x10010000
	set_spr (MAS0+1), 0xc0000500
	set_spr (MAS0+2), (UART&0xfff00000|0xa)
	set_spr (MAS0+3), (UART&0xfff00000|0x5)
	set_spr MAS7, (UART>>32)
	tlbwe
	isync
	enable_cache L1CSR0
	enable_cache L1CSR1

	constant r3, __data_start
	constant r4, __data_end
	constant r5, __data_load
1:	cmplw r3, r4
	bge 2f
	lwz r0, 0(r5)
	stw r0, 0(r3)
	addi r3, r3, 4
	addi r5, r5, 4
	b 1b
2:	constant r3, __bss_start
	constant r4, __bss_end
	li r0, 0
3:	cmplw r3, r4
	bge 4f
	stw r0, 0(r3)
	addi r3, r3, 4
	b 3b

4:	constant r1, __stack_top
	stwu r0, -16(r1)
	constant r13, _SDA_BASE_
	bl main
function lathe_exit
	.ifdef POWER_OFF
	constant r4, (POWER_OFF&0xffffffff)
	constant r5, POWER_OFF_VALUE
	stw r5, 0(r4)
	.endif
	b .

function lathe_fault
	li r3, 1
	b lathe_exit

function lathe_putchar
	constant r4, (UART&0xffffffff)
	stb r3, 0(r4)
	blr

function lathe_clock_start
	mfspr r3, TIME_BASE
	blr

function lathe_clock_since
	mfspr r4, TIME_BASE
	sub r3, r4, r3
	blr
