# Kernels built from macros that each set the configuration they need. Lathe keeps the `vsetvli`s that matter.
# The code suits both word sizes.

	.macro with width, group, count, instruction:vararg
	vsetvli t0, \count, e\width, \group, ta, ma
	\instruction
	.endm

	.text

	.global add_i32_hand
	.type add_i32_hand, @function
add_i32_hand:
	blez a3, 2f
1:	with 32, m4, a3, vle32.v v8, (a1)
	with 32, m4, a3, vle32.v v16, (a2)
	with 32, m4, a3, vadd.vv v8, v8, v16
	with 32, m4, a3, vse32.v v8, (a0)
	sub a3, a3, t0
	slli t1, t0, 2
	add a0, a0, t1
	add a1, a1, t1
	add a2, a2, t1
	bnez a3, 1b
2:	ret
	.size add_i32_hand, . - add_i32_hand

	.global sum_u8_hand
	.type sum_u8_hand, @function
sum_u8_hand:
	with 32, m1, zero, vmv.s.x v1, zero
	blez a1, 2f
1:	with 8, m1, a1, vle8.v v2, (a0)
	with 32, m4, a1, vzext.vf4 v8, v2
	with 32, m4, a1, vredsum.vs v1, v8, v1
	sub a1, a1, t0
	add a0, a0, t0
	bnez a1, 1b
2:	with 32, m1, zero, vmv.x.s a0, v1
	ret
	.size sum_u8_hand, . - sum_u8_hand
