# rv64gcv --ordinary-memory
	.text

# The length is compared by value: a copy of the request, and the earlier result.
	.globl same_value
	.type same_value, @function
same_value:
	mv a3, a2
	vsetvli t0, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
	vsetvli zero, a3, e32, m1, ta, ma
	vadd.vv v8, v8, v9
	vsetvli zero, t0, e32, m1, ta, ma
	vse32.v v8, (a0)
	ret
	.size same_value, . - same_value

# A load needs only the ratio, so its setting takes the width and policy of what follows.
	.globl same_ratio
	.type same_ratio, @function
same_ratio:
	vsetvli zero, a2, e8, mf4, ta, ma
	vle8.v v9, (a1)
	vsetvli zero, a2, e32, m1, tu, ma
	vzext.vf4 v8, v9
	vse32.v v8, (a0)
	ret
	.size same_ratio, . - same_ratio

# On both paths, t0 is the result of the last setting; both are changed to serve the code after the join.
	.globl join
	.type join, @function
join:
	beqz a3, 1f
	vsetvli t0, a2, e8, mf4, ta, ma
	vle8.v v9, (a1)
	j 2f
1:
	vsetvli t0, a4, e16, mf2, ta, ma
	vle16.v v9, (a1)
2:
	vsetvli zero, t0, e32, m1, ta, ma
	vadd.vv v8, v8, v9
	vse32.v v8, (a0)
	ret
	.size join, . - join

# The setting leaves both loops, with its result.
	.globl hoisted
	.type hoisted, @function
hoisted:
1:
	mv a4, a3
2:
	vsetvli t0, zero, e32, m1, ta, ma
	vse32.v v8, (a0)
	add a0, a0, t0
	addi a4, a4, -1
	bnez a4, 2b
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size hoisted, . - hoisted

# Only the width differs before the loop.
	.globl width_hoisted
	.type width_hoisted, @function
width_hoisted:
	vsetvli t0, zero, e64, m2, ta, ma
	vid.v v10
1:
	vsetvli zero, zero, e32, m1, ta, ma
	vadd.vv v8, v8, v9
	vsoxei64.v v8, (a0), v10
	addi a2, a2, -1
	bnez a2, 1b
	ret
	.size width_hoisted, . - width_hoisted

# A move to element zero needs only some length, so the later setting moves up.
	.globl scalar_move
	.type scalar_move, @function
scalar_move:
	vsetivli zero, 1, e32, m1, ta, ma
	vmv.s.x v9, a2
	vsetivli zero, 8, e32, m2, ta, ma
	vle32.v v8, (a1)
	vredsum.vs v9, v8, v9
	vmv.x.s a0, v9
	ret
	.size scalar_move, . - scalar_move

# The second result becomes a copy.
	.globl result_needed
	.type result_needed, @function
result_needed:
	vsetvli t0, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
	add a1, a1, t0
	vsetvli a3, a2, e32, m1, ta, ma
	vse32.v v8, (a0)
	mv a0, a3
	ret
	.size result_needed, . - result_needed

# The request is not needed again, and neither is its copy.
	.globl register_freed
	.type register_freed, @function
register_freed:
	mv t1, a2
	vsetvli zero, a2, e32, m1, ta, ma
	vadd.vv v8, v8, v9
	vsetvli zero, t1, e16, mf2, ta, ma
	vnsrl.wi v9, v8, 1
	vse16.v v9, (a0)
	ret
	.size register_freed, . - register_freed

# No type has this width and that ratio.
	.global no_such_grouping
	.type no_such_grouping, %function
no_such_grouping:
	vsetvli zero, a1, e8, m8, ta, ma
	vse8.v v8, (a0)
	vsetvli zero, a1, e64, m1, ta, ma
	vmv.x.s a0, v8
	ret
	.size no_such_grouping, . - no_such_grouping

# The last setting of the loop is dead. Once it is gone, the first no longer follows its equal.
	.global origin_removed
	.type origin_removed, %function
origin_removed:
	vsetvli zero, a2, e32, m1, ta, ma
	vle32.v v8, (a1)
1:
	vsetvli zero, a2, e32, m1, ta, ma
	vadd.vv v8, v8, v8
	vse32.v v8, (a0)
	vsetvli zero, a3, e8, m2, ta, ma
	vse8.v v10, (a1)
	addi a4, a4, -1
	vsetvli zero, a2, e32, m1, ta, ma
	bnez a4, 1b
	vsetvli zero, a5, e16, m1, ta, ma
	vse16.v v8, (a0)
	ret
	.size origin_removed, . - origin_removed

# What is granted for a request that is not zero is not zero either.
	.global granted_nonzero
	.type granted_nonzero, %function
granted_nonzero:
	vsetivli t1, 9, e8, mf2, ta, ma
	vmv.x.s a0, v12
	vsetivli zero, 1, e16, m1, ta, ma
	vsetvli zero, t1, e32, m2, tu, mu
	vmv.s.x v12, a6
	vsetivli zero, 16, e32, m4, ta, ma
	vse32.v v12, (a5)
	ret
	.size granted_nonzero, . - granted_nonzero

# Nor is what two such paths leave.
	.global joined_nonzero
	.type joined_nonzero, %function
joined_nonzero:
	vsetivli t1, 9, e8, mf2, ta, ma
	beqz a1, 1f
	vsetivli t1, 11, e8, mf2, ta, ma
1:
	vmv.x.s a0, v12
	vsetivli zero, 1, e16, m1, ta, ma
	vsetvli zero, t1, e32, m2, tu, mu
	vmv.s.x v12, a6
	vsetivli zero, 16, e32, m4, ta, ma
	vse32.v v12, (a5)
	ret
	.size joined_nonzero, . - joined_nonzero
