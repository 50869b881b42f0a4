# rv32gcv -O2
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.option arch, +zba, +zbb
	.text

# analysis/simplify.rs, `combine`
	.p2align 2
	.global simplify_1
	.type simplify_1, @function
simplify_1:
	slli a5,a5,2
	add a4,a2,a5
.Lsimplify_1_1:
	lw a5,0(a2)
	addi a2,a2,4
	addi a1,a1,4
	sw a5,-4(a1)
	bne a2,a4,.Lsimplify_1_1
	ret
	.size simplify_1, . - simplify_1

# analysis/trips.rs, `until_equal`
	.p2align 2
	.global trips_1
	.type trips_1, @function
trips_1:
.Ltrips_1_1:
	add t2, a0, a5
	addi a4, a4, 1
	slli a5, a4, 16
	srai a5, a5, 16
	add t1, t1, t2
	bne a7, a5, .Ltrips_1_1
	ret
	.size trips_1, . - trips_1

# target/riscv/vector/mod.rs, `half`
	.p2align 2
	.global vector_1
	.type vector_1, @function
vector_1:
.Lvector_1_1:
	li a4, 0
	lhu a5, 0(a1)
	xor a4, a4, a5
	lw a5, 0(a1)
	add a4, a4, a5
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 4
	addi a3, a3, -1
	bne a3, zero, .Lvector_1_1
	ret
	.size vector_1, . - vector_1

# vectorize/builder/exact.rs, `saturation`
	.p2align 2
	.global exact_1
	.type exact_1, @function
exact_1:
1:
	lbu a5, 0(a1)
	lbu a4, 0(a2)
	slli a4, a4, 1
	min a5, a5, a4
	sb a5, 0(a0)
	addi a0, a0, 1
	addi a2, a2, 1
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size exact_1, . - exact_1

# vectorize/candidate.rs, `inner_loop`
	.p2align 2
	.global candidate_1
	.type candidate_1, @function
candidate_1:
1:
	mv t0, a1
.Lcandidate_1_1:
	bnez a0, .Lcandidate_1_1
2:
	bnez t2, 2b
	bnez a3, 1b
	ret
	.size candidate_1, . - candidate_1

# vectorize/plan.rs, `group`
	.p2align 2
	.global plan_1
	.type plan_1, @function
plan_1:
1:
	sw a5, 0(a0)
	sw a5, 4(a0)
	sw a5, 4(a0)
	addi a0, a0, 8
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size plan_1, . - plan_1

# vectorize/reduction.rs, `reduction`
	.p2align 2
	.global reduction_1
	.type reduction_1, @function
reduction_1:
1:
	lb a5, 0(a1)
	addi a1, a1, 1
	max a4, a4, a5
	sext.b a4, a4
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size reduction_1, . - reduction_1

# vectorize/reduction.rs, `reduction`
	.p2align 2
	.global reduction_2
	.type reduction_2, @function
reduction_2:
	li a5, 0
.Lreduction_2_1:
	li a4, 0
	bge a4, zero, 1f
	lw a5, 4(a2)
1:
	addi a3, a3, -1
	bne a3, zero, .Lreduction_2_1
	ret
	.size reduction_2, . - reduction_2

# vectorize/reduction.rs, `reduction`
	.p2align 2
	.global reduction_3
	.type reduction_3, @function
reduction_3:
	li a6, 100
.Lreduction_3_1:
	bgeu a6, t0, .Lreduction_3_2
	mv a6, t0
.Lreduction_3_2:
	slli a6, a6, 24
	srli a6, a6, 24
	addi a3, a3, -1
	bne a3, zero, .Lreduction_3_1
	ret
	.size reduction_3, . - reduction_3

# vectorize/reduction.rs, `split`
	.p2align 2
	.global reduction_4
	.type reduction_4, @function
reduction_4:
1:
	bltz a5, 2f
	fadd.s fa0, fa0, fa4
	fadd.s fa0, fa0, fa5
2:
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size reduction_4, . - reduction_4

# vectorize/reroll.rs, `reroll_by`
	.p2align 2
	.global reroll_1
	.type reroll_1, @function
reroll_1:
1:
	lw a5, 0(a1)
	sb a5, 2(a0)
	sw a5, 0(a0)
	lw a5, 4(a1)
	sw a5, 4(a0)
	sb a5, 6(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size reroll_1, . - reroll_1

# vectorize/reroll.rs, `reroll_by`
	.p2align 2
	.global reroll_2
	.type reroll_2, @function
reroll_2:
1:
	lw a5, 0(a1)
	sw a5, 0(a0)
	addi a5, a5, 1
	sw a5, 0(a0)
	lw a5, 4(a1)
	sw a5, 4(a0)
	addi a5, a5, 1
	sw a5, 4(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size reroll_2, . - reroll_2

# vectorize/sinks.rs, `packed_store`
	.p2align 2
	.global sinks_1
	.type sinks_1, @function
sinks_1:
.Lsinks_1_1:
	sh a5, 6(a0)
	sh a4, 2(a2)
	sh a5, 8(a0)
	addi a0, a0, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bne a3, zero, .Lsinks_1_1
	ret
	.size sinks_1, . - sinks_1

	.global mod_1
	.type mod_1, %function
mod_1:
.Lmod_1_78:
	beq	t6,zero,.Lmod_1_80
	add	a7,a2,t5
	mv	a4,a1
	li	a5,0
.Lmod_1_77:
	lhu	t1,0(a4)
	lbu	a6,0(a7)
	addi	a4,a4,2
	add	a7,a7,t3
	mul	a6,a6,t1
	add	a5,a6,a5
	slli	a5,a5,24
	srai	a5,a5,24
	bne	t4,a4,.Lmod_1_77
.Lmod_1_76:
	sh	a5,0(a0)
	addi	t5,t5,1
	addi	a0,a0,2
	bne	a3,t5,.Lmod_1_78
	ret
.Lmod_1_80:
	j	.Lmod_1_76
	.size mod_1, . - mod_1
