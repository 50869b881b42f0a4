# rv64gcv -O2 --ordinary-memory
	.text

	.global _start
	.type _start, @function
_start:
	li t0, 8
	csrs mstatus, t0
	call early
	call asked_for
	beqz a0, 1f
	li t0, 0x200
	csrs mstatus, t0
1:
	call late
2:
	j 2b
	.size _start, . - _start

# Only interrupts are on by then.
# expect early: before the vector unit is on
	.global early
	.type early, @function
early:
1:
	sb a1, 0(a0)
	addi a0, a0, 1
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size early, . - early

# expect late: vectorized
	.global late
	.type late, @function
late:
1:
	sb a1, 0(a0)
	addi a0, a0, 1
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size late, . - late

	.global trap
	.type trap, @function
trap:
	call in_trap
	j leave_trap
	.size trap, . - trap

	.global leave_trap
	.type leave_trap, @function
leave_trap:
	mret
	.size leave_trap, . - leave_trap

	.global in_trap
	.type in_trap, @function
in_trap:
	tail deep_in_trap
	.size in_trap, . - in_trap

# expect deep_in_trap: in the interrupt handler `trap`
	.global deep_in_trap
	.type deep_in_trap, @function
deep_in_trap:
1:
	sb a1, 0(a0)
	addi a0, a0, 1
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size deep_in_trap, . - deep_in_trap

# A hint overrides it.
# expect asked_for: vectorized
	.global asked_for
	.type asked_for, @function
asked_for:
	# lathe: vectorize
1:
	sb a1, 0(a0)
	addi a0, a0, 1
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size asked_for, . - asked_for

# Stated alignment needs no check.
# expect aligned: vectorized
	.global aligned
	.type aligned, @function
aligned:
1:
	lw a3, 0(a1)	# lathe-fact: ordinary align=4
	sw a3, 0(a0)	# lathe-fact: ordinary align=4
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size aligned, . - aligned

# expect packed: vectorized
	.global packed
	.type packed, @function
packed:
1:
	lw a3, 0(a1)	# lathe-fact: ordinary
	sw a3, 0(a0)	# lathe-fact: ordinary align=4
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size packed, . - packed

# expect guarded_division: could raise a float exception
	.global guarded_division
	.type guarded_division, @function
guarded_division:
1:
	flw fa0, 0(a1)
	lw a3, 0(a0)
	beqz a3, 2f
	fdiv.s fa0, fa1, fa0
2:
	fsw fa0, 0(a1)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size guarded_division, . - guarded_division

# No check looks at the high bits of the first total.
	.global secret_start
	.type secret_start, @function
secret_start:
1:
	lw a3, 0(a1)
	addw a0, a0, a3
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size secret_start, . - secret_start

# Any trip's product may overflow.
# expect last_product: not every result
	.global last_product
	.type last_product, @function
last_product:
1:
	flw fa2, 0(a1)
	fmul.s fa0, fa2, fa1
	fsw fa2, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size last_product, . - last_product

# The conversion cancels out of the sum, and may still be inexact.
# expect cancelled_conversion: not every result
	.global cancelled_conversion
	.type cancelled_conversion, @function
cancelled_conversion:
	li a6, 1
1:
	flw fa2, 0(a1)
	fcvt.w.s a4, fa2, rtz
	lw a5, 0(a0)
	add a5, a5, a4
	mul a4, a4, a6
	sub a4, a5, a4
	sw a4, 0(a0)
	li a5, 0
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size cancelled_conversion, . - cancelled_conversion

# The conversion reaches only bits that are not stored, so narrow lanes would leave it out.
# expect narrowed_conversion: not every result
	.global narrowed_conversion
	.type narrowed_conversion, @function
narrowed_conversion:
1:
	flw fa2, 0(a1)
	fcvt.w.s a4, fa2, rtz
	lw a5, 0(a0)
	slli a4, a4, 32
	add a5, a5, a4
	addi a5, a5, 1
	sw a5, 0(a0)
	li a5, 0
	li a4, 0
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size narrowed_conversion, . - narrowed_conversion

# Each test is repeated on both sides of the one before, so each mask is twice as long as the last.
# expect unjoined: too many paths
	.global unjoined
	.type unjoined, @function
unjoined:
1:
	li a4, 0
.Lunjoined_a0:
	lw a3, 0(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b1
	j .Lunjoined_a1
.Lunjoined_a1:
	lw a3, 8(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b2
	j .Lunjoined_a2
.Lunjoined_b1:
	lw a3, 12(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b2
	j .Lunjoined_a2
.Lunjoined_a2:
	lw a3, 16(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b3
	j .Lunjoined_a3
.Lunjoined_b2:
	lw a3, 20(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b3
	j .Lunjoined_a3
.Lunjoined_a3:
	lw a3, 24(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b4
	j .Lunjoined_a4
.Lunjoined_b3:
	lw a3, 28(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b4
	j .Lunjoined_a4
.Lunjoined_a4:
	lw a3, 32(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b5
	j .Lunjoined_a5
.Lunjoined_b4:
	lw a3, 36(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b5
	j .Lunjoined_a5
.Lunjoined_a5:
	lw a3, 40(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b6
	j .Lunjoined_a6
.Lunjoined_b5:
	lw a3, 44(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b6
	j .Lunjoined_a6
.Lunjoined_a6:
	lw a3, 48(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b7
	j .Lunjoined_a7
.Lunjoined_b6:
	lw a3, 52(a1)
	add a4, a4, a3
	bltz a3, .Lunjoined_b7
	j .Lunjoined_a7
.Lunjoined_a7:
	neg a4, a4
.Lunjoined_b7:
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size unjoined, . - unjoined

# The comparison steers nothing that is used.
# expect idle_comparison: not every result
	.global idle_comparison
	.type idle_comparison, @function
idle_comparison:
1:
	flw fa2, 0(a1)
	flt.s a3, fa2, fa1
	beqz a3, 2f
	fmv.s fa3, fa2
2:
	fmv.s fa3, fa1
	li a3, 0
	fsw fa2, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size idle_comparison, . - idle_comparison

# Twice `xor` cancels the conversion, which shows once the inner loop is unrolled.
# expect cancelled_within: not every result
	.global cancelled_within
	.type cancelled_within, @function
cancelled_within:
1:
	flw fa2, 0(a1)
	fcvt.w.s a4, fa2, rtz
	li a5, 0
	li a3, 2
2:
	xor a5, a5, a4
	addi a3, a3, -1
	bnez a3, 2b
	sw a5, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size cancelled_within, . - cancelled_within
