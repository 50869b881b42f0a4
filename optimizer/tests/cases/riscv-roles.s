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
1:
	flw fa2, 0(a1)
	fcvt.w.s a4, fa2, rtz
	lw a5, 0(a0)
	add a5, a5, a4
	sub a4, a5, a4
	sw a4, 0(a0)
	li a5, 0
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size cancelled_conversion, . - cancelled_conversion
