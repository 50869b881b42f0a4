# Start-up code for RISC-V in machine mode. Symbols in capitals come from the board file.

	.macro function name
	.global \name
	.type \name, @function
\name:
	.endm

	.macro read_counter register
	.ifdef COUNT_WITH_MCYCLE
	csrr \register, mcycle
	.else
	csrr \register, minstret
	.endif
	.endm

# Clears a register that the core may not have. Then the trap goes to the next instruction.
	.macro clear_if_present register
	lla t0, 1f
	csrw mtvec, t0
	csrw \register, zero
	.balign 4
1:
	.endm

	.section .vectors, "ax"
function _start
	.option push
	.option norelax
	lla gp, __global_pointer$
	.option pop
	lla sp, __stack_top
	li t0, 0x2200			# The float and vector units
	csrs mstatus, t0
	clear_if_present fcsr		# A reset leaves the rounding modes undefined, and may stop the counters
	clear_if_present vcsr
	clear_if_present mcountinhibit
	lla t0, trap
	csrw mtvec, t0

	lla a0, __data_start
	lla a1, __data_end
	lla a2, __data_load
1:	bgeu a0, a1, 2f
	lw t0, (a2)
	sw t0, (a0)
	addi a0, a0, 4
	addi a2, a2, 4
	j 1b
2:	lla a0, __bss_start
	lla a1, __bss_end
3:	bgeu a0, a1, 4f
	sw zero, (a0)
	addi a0, a0, 4
	j 3b

4:	call main
function lathe_exit
	.ifdef POWER_OFF
	li t0, POWER_OFF
	li t1, POWER_OFF_VALUE
	sw t1, (t0)
	.endif
	j .

	.balign 4
trap:
	csrr a0, mcause
	csrr a1, mepc
function lathe_fault
	li a0, 1
	j lathe_exit

function lathe_putchar
	li t0, UART
	sb a0, (t0)
	ret

function lathe_clock_start
	read_counter a0
	ret

function lathe_clock_since
	read_counter a1
	sub a0, a1, a0
	ret
