# rv64gcv -O2
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.option arch, +zba, +zbb
	.text

# analysis/facts.rs, `relation_on_edge`
	.p2align 2
	.global facts_1
	.type facts_1, @function
facts_1:
	bne a3, zero, .Lfacts_1_1
.Lfacts_1_1:
	addw a3, a3, -1
	andi t1, t1, 12
	bne a3, zero, .Lfacts_1_1
	ret
	.size facts_1, . - facts_1

# analysis/idioms.rs, `nested_extremum`
	.p2align 2
	.global idioms_1
	.type idioms_1, @function
idioms_1:
.Lidioms_1_1:
	li a4, 0
	lh a5, 0(a1)
	add a4, a4, a5
	bge a4, zero, 1f
	lhu a5, 0(a1)
	xor a4, a4, a5
1:
	sh a4, 0(a2)
	addi a1, a1, 0
	addi a2, a2, 6
	addi a3, a3, -1
	bne a3, zero, .Lidioms_1_1
	ret
	.size idioms_1, . - idioms_1

# analysis/idioms.rs, `recognize`
	.p2align 2
	.global idioms_2
	.type idioms_2, @function
idioms_2:
.Lidioms_2_1:
	lh t1, 0(a1)
	srai t0, t1, 31
	xor t0, t1, t0
	sub t1, t1, t0
	sh t1, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 2
	addi a3, a3, -1
	bne a3, zero, .Lidioms_2_1
	ret
	.size idioms_2, . - idioms_2

# analysis/idioms.rs, `sign_test`
	.p2align 2
	.global idioms_3
	.type idioms_3, @function
idioms_3:
1:
	lh a4, 0(a1)
	slli a5, a4, 20
	addi a5, a5, 5
	bltz a5, 2f
	li a4, 3
2:
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size idioms_3, . - idioms_3

# analysis/idioms.rs, `sign_test`
	.p2align 2
	.global idioms_4
	.type idioms_4, @function
idioms_4:
1:
	lh a4, 0(a1)
	slliw a5, a4, 20
	blez a5, 2f
	li a4, 3
2:
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size idioms_4, . - idioms_4

# analysis/simplify.rs, `and_mask`
	.p2align 2
	.global simplify_1
	.type simplify_1, @function
simplify_1:
.Lsimplify_1_1:
	andi t1, t1, 12
	addi a3, a3, -1
	bne a3, zero, .Lsimplify_1_1
	ret
	.size simplify_1, . - simplify_1

# analysis/simplify.rs, `and_mask`
	.p2align 2
	.global simplify_2
	.type simplify_2, @function
simplify_2:
1:
	lhu a4, 0(a1)
	lui a5, 0x5f
	addi a5, a5, 0x3f0
	and a4, a4, a5
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size simplify_2, . - simplify_2

# target/riscv/vector/memory.rs, `segments`
	.p2align 2
	.global memory_1
	.type memory_1, @function
memory_1:
1:
	# lathe: vectorize width=128
	sb a4, 0(a0)
	sb a4, 1(a0)
	sb a4, 2(a0)
	addi a0, a0, 3
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size memory_1, . - memory_1

# target/riscv/vector/mod.rs, `half`
	.p2align 2
	.global vector_1
	.type vector_1, @function
vector_1:
.Lvector_1_1:
	lhu t1, 0(a1)
	lh t2, 0(a2)
	sub a7, t1, t2
	add a6, a7, a6
	addi a1, a1, 2
	addi a2, a2, 2
	addi a3, a3, -1
	bne a3, zero, .Lvector_1_1
	ret
	.size vector_1, . - vector_1

# target/riscv/vector/mod.rs, `set_rounding`
	.p2align 2
	.global vector_2
	.type vector_2, @function
vector_2:
1:
	lbu a4, 0(a1)
	lbu a5, 0(a2)
	add a6, a4, a5
	srli a6, a6, 1
	sb a6, 0(a0)
	addi a4, a4, 1
	srli a4, a4, 1
	sb a4, 0(a7)
	addi a7, a7, 1
	addi a0, a0, 1
	addi a1, a1, 1
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size vector_2, . - vector_2

# vectorize/builder/exact.rs, `shift`
	.p2align 2
	.global exact_1
	.type exact_1, @function
exact_1:
1:
	lb a4, 0(a1)
	lb a5, 0(a2)
	mul a4, a4, a5
	srai a4, a4, 17
	sb a4, 0(a0)
	addi a0, a0, 1
	addi a2, a2, 1
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size exact_1, . - exact_1

# vectorize/builder/mod.rs, `check_float`
	.p2align 2
	.global builder_1
	.type builder_1, @function
builder_1:
	vsetvli t0, zero, e64, m8, ta, ma
1:
	flw fa5, 0(a0)
	fadd.s fa0, fa0, fa5
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size builder_1, . - builder_1

# vectorize/mirror.rs, `mirror`
	.p2align 2
	.global mirror_1
	.type mirror_1, @function
mirror_1:
.Lmirror_1_1:
	sb a6,0(a3)
	addw a3, a3, -1
	andi t1, t1, 0
	bne a3, zero, .Lmirror_1_1
	ret
	.size mirror_1, . - mirror_1

# vectorize/nest.rs, `of`
	.p2align 2
	.global nest_1
	.type nest_1, @function
nest_1:
1:
	mv a5, a2
	li a6, 0
2:
	bge a6, a7, 3f
	lw t0, 0(a5)
	addi a5, a5, 4
	addi a6, a6, 128
	j 2b
3:
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size nest_1, . - nest_1

# vectorize/plan.rs, `group`
	.p2align 2
	.global plan_1
	.type plan_1, @function
plan_1:
1:
	lh a4, 0(a1)
	lh a5, 2(a1)
	add a4, a4, a5
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 5
	addi a3, a3, -1
	bnez a3, 1b
	ret
	.size plan_1, . - plan_1

# vectorize/reroll.rs, `reroll_by`
	.p2align 2
	.global reroll_1
	.type reroll_1, @function
reroll_1:
.Lreroll_1_1:
	li a4, 0
	lw a5, 4(a1)
	xor a4, a4, a5
	sw a4, 4(a2)
	sw a5, 4(a0)
	li a4, 0
	lw a5, 0(a1)
	xor a4, a4, a5
	sw a4, 0(a2)
	sw a5, 0(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a2, a2, 8
	addi a3, a3, -1
	bne a3, zero, .Lreroll_1_1
	ret
	.size reroll_1, . - reroll_1

# vectorize/sinks.rs, `load`
	.p2align 2
	.global sinks_1
	.type sinks_1, @function
sinks_1:
.Lsinks_1_1:
	lh a5,0(a7)
	lh t3,0(a6)
	addi a6,a6,2
	addi a7,a4,2
	addw t1,a5,t1
	bne t4,a6,.Lsinks_1_1
	ret
	.size sinks_1, . - sinks_1

	.global simplify_3
	.type simplify_3, %function
simplify_3:
.Lsimplify_3_BB98_2:
	li	a2, 2
	mv	a5, a6
.Lsimplify_3_BB98_4:
	slli	a4, a2, 63
	srai	a4, a4, 63
	addiw	a5, a5, -1
	xor	a2, a2, a4
	bnez	a5, .Lsimplify_3_BB98_4
	add	a4, a0, a1
	addi	a1, a1, 1
	sb	a2, 0(a4)
	bne	a1, a3, .Lsimplify_3_BB98_2
	ret
	.size simplify_3, . - simplify_3

	.global ending_1
	.type ending_1, %function
ending_1:
.Lending_1_BB34_2:
	li	a5, 1
	beqz	a6, .Lending_1_BB34_5
	mv	a2, a6
.Lending_1_BB34_4:
	slli	a1, a5, 63
	srliw	a5, a5, 1
	addi	a2, a2, -1
	bnez	a2, .Lending_1_BB34_4
.Lending_1_BB34_5:
	addi	a7, a7, 1
	addw	a0, a0, a5
	bne	a7, a3, .Lending_1_BB34_2
	ret
	.size ending_1, . - ending_1
