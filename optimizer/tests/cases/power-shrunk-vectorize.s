# power9 -O2
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.abiversion 2
	.text

# analysis/idioms.rs, `zero_test`
	.p2align 2
	.global idioms_1
	.type idioms_1, @function
idioms_1:
	mtctr 6
1:
	ldu 9,8(4)
	cntlzd 9,9
	addi 9,9,-32
	srwi 9,9,5
	stdu 9,8(3)
	bdnz 1b
	blr
	.size idioms_1, . - idioms_1

# analysis/idioms.rs, `zero_test`
	.p2align 2
	.global idioms_2
	.type idioms_2, @function
idioms_2:
	mtctr 6
1:
	lwzu 9,4(4)
	cntlzd 9,9
	srwi 9,9,5
	stwu 9,4(3)
	bdnz 1b
	blr
	.size idioms_2, . - idioms_2

# analysis/recurrence.rs, `recurrence_within`
	.p2align 2
	.global recurrence_1
	.type recurrence_1, @function
recurrence_1:
	mtctr 1
1:
	stwu 9,4(3)
	li 9, 24
	bdnz 1b
	blr
	.size recurrence_1, . - recurrence_1

# analysis/trips.rs, `width`
	.p2align 2
	.global trips_1
	.type trips_1, @function
trips_1:
.Ltrips_1_1:
	stw 31, 0(3)
	addi 3, 3, 4
	cmpdi 7, 12, 0
	ble 7, .Ltrips_1_2
	addi 12, 12, -8
	clrlwi 12, 12, 0
	b .Ltrips_1_1
.Ltrips_1_2:
	blr
	.size trips_1, . - trips_1

# vectorize/builder/exact.rs, `shift`
	.p2align 2
	.global exact_1
	.type exact_1, @function
exact_1:
	mtctr 6
1:
	lhau 9,2(4)
	lhau 10,2(5)
	mullw 9,9,10
	srawi 9,9,16
	sthu 9,2(3)
	bdnz 1b
	blr
	.size exact_1, . - exact_1

# vectorize/ending.rs, `of`
	.p2align 2
	.global ending_1
	.type ending_1, @function
ending_1:
1:
	cmpd 10,5
	extsw 0,9
	bge 9f
	lbzx 8,4,10
	add 9,9,8
	addi 10,10,1
	b 1b
9:
	blr
	.size ending_1, . - ending_1

# vectorize/precision.rs, `check_formats`
	.p2align 2
	.global precision_1
	.type precision_1, @function
precision_1:
	mtctr 6
1:
	lfs 0, 0(4)
	stfd 0, 0(3)
	addi 3, 3, 8
	addi 4, 4, 4
	bdnz 1b
	blr
	.size precision_1, . - precision_1

# vectorize/reroll.rs, `reroll_by`
	.p2align 2
	.global reroll_1
	.type reroll_1, @function
reroll_1:
.Lreroll_1_1:
	li 7, 0
	lwz 8, 0(4)
	stb 8, 1(3)
	stb 8, 2(3)
	li 7, 0
	lwz 8, 0(4)
	addi 3, 3, 2
	addi 4, 4, 0
	addi 6, 6, -1
	cmpwi 6, 6, 0
	bne 6, .Lreroll_1_1
	blr
	.size reroll_1, . - reroll_1

	.global request_1
	.type request_1, %function
request_1:
	mtctr 10
.Lrequest_1_BB80_2:
	lwzu 11, -4(9)
	add 5, 11, 5
	bdnz .Lrequest_1_BB80_2
	mtctr 10
.Lrequest_1_BB80_5:
	lwa 10, -4(6)
	bdnz .Lrequest_1_BB80_5
	blr
	.size request_1, . - request_1

	.global sinks_1
	.type sinks_1, %function
sinks_1:
.Lsinks_1_725:
	beq 0,.Lsinks_1_727
	mtctr 0
	addi 8,4,-1
	li 10,0
.Lsinks_1_724:
	lbzu 9,1(8)
	maddld 9,9,7,10
	mr 10,9
	bdnz .Lsinks_1_724
.Lsinks_1_723:
	ld 8,0(8)
	mullw 10,10,8
	subf 9,10,9
	stbu 9,1(6)
	cmpld 7,3,6
	bne 7,.Lsinks_1_725
	blr
.Lsinks_1_727:
	mr 8,5
	mr 10,4
	li 9,1
	b .Lsinks_1_723
	.size sinks_1, . - sinks_1
