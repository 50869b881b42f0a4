# The register has the same name and another value.
	.globl rewritten_register
	.type rewritten_register, @function
rewritten_register:
	vsetvli zero, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
	srli a2, a2, 1
	vsetvli zero, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size rewritten_register, . - rewritten_register

# The same request gets another length.
	.globl other_ratio
	.type other_ratio, @function
other_ratio:
	vsetvli zero, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
	vsetvli zero, a2, e32, m2, ta, ma
	vse32.v v8, (a0)
	ret
	.size other_ratio, . - other_ratio

# The earlier result may not fit.
	.globl smaller_vlmax
	.type smaller_vlmax, @function
smaller_vlmax:
	vsetvli t0, a2, e32, m2, ta, ma
	vle32.v v8, (a1)
	vsetvli zero, t0, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size smaller_vlmax, . - smaller_vlmax

# Eight elements fit one of these groups on every processor, and not the other.
	.globl large_constant
	.type large_constant, @function
large_constant:
	vsetivli zero, 8, e32, m2, ta, ma
	vle32.v v8, (a1)
	vsetivli zero, 8, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size large_constant, . - large_constant

# Each instruction needs its own width.
	.globl both_widths
	.type both_widths, @function
both_widths:
	vsetvli zero, a2, e32, m1, ta, ma
	vadd.vv v8, v8, v9
	vsetvli zero, zero, e16, mf2, ta, ma
	vadd.vv v8, v8, v9
	vse32.v v8, (a0)
	ret
	.size both_widths, . - both_widths

# A callee may leave any state.
	.globl after_call
	.type after_call, @function
after_call:
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
	mv s0, ra
	call other
	mv ra, s0
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size after_call, . - after_call

# The load may shorten the length.
	.globl fault_first
	.type fault_first, @function
fault_first:
	vsetvli zero, a2, e32, m1, ta, ma
	vle32ff.v v8, (a1)
	vsetvli zero, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size fault_first, . - fault_first

# A whole-register move needs a valid type.
	.globl whole_move
	.type whole_move, @function
whole_move:
	vsetvli zero, a2, e32, m1, ta, ma
	vmv1r.v v8, v9
	vs1r.v v8, (a0)
	ret
	.size whole_move, . - whole_move

# The move writes its element even if the later length is zero.
	.globl may_be_zero
	.type may_be_zero, @function
may_be_zero:
	vsetivli zero, 1, e32, m1, ta, ma
	vmv.s.x v8, a3
	vsetvli zero, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size may_be_zero, . - may_be_zero

# The program reads the type, so even a policy must stay.
	.globl type_read
	.type type_read, @function
type_read:
	vsetvli zero, a2, e32, m1, ta, ma
	csrr a3, vtype
	sd a3, 0(a1)
	vsetvli zero, zero, e32, m1, tu, ma
	vadd.vv v8, v8, v9
	vse32.v v8, (a0)
	ret
	.size type_read, . - type_read

# A type in a register is not known.
	.globl register_type
	.type register_type, @function
register_type:
	vsetvl zero, a2, a3
	vle32.v v8, (a1)
	vsetvli zero, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size register_type, . - register_type

# Before the loop, the setting would run even when no trip needs it.
	.globl not_every_trip
	.type not_every_trip, @function
not_every_trip:
1:
	lw a3, 0(a1)
	beqz a3, 2f
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v8, (a0)
2:
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size not_every_trip, . - not_every_trip

# The request changes on each trip.
	.globl varying_length
	.type varying_length, @function
varying_length:
1:
	vsetvli t0, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	sub a2, a2, t0
	bnez a2, 1b
	ret
	.size varying_length, . - varying_length

# Inline assembly stays as it is.
	.globl inline_assembly
	.type inline_assembly, @function
inline_assembly:
	vsetvli zero, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
#APP
	vsetvli zero, a2, e32, m1, ta, ma
#NO_APP
	vse32.v v8, (a0)
	ret
	.size inline_assembly, . - inline_assembly
