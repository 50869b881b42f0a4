# power9
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.abiversion 2
	.text

# analysis/trips.rs, `alternating_exits`
	.p2align 2
	.global trips_1
	.type trips_1, @function
trips_1:
1:
	lbzu 9,1(4)
	cmpld 4,5
	beqlr
	lbzu 9,1(4)
	cmpld 4,1
	bne 1b
	blr
	.size trips_1, . - trips_1

# analysis/trips.rs, `read_test`
	.p2align 2
	.global trips_2
	.type trips_2, @function
trips_2:
	clrlwi 9, 9, 24
	b .Ltrips_2_1
.Ltrips_2_2:
	lbz 10, 0(4)
	addi 9, 9, -1
	clrlwi 9, 9, 24
.Ltrips_2_1:
	cmpwi 6, 9, 0
	bge 6, .Ltrips_2_2
	blr
	.size trips_2, . - trips_2

# analysis/trips.rs, `until_passed`
	.p2align 2
	.global trips_3
	.type trips_3, @function
trips_3:
.Ltrips_3_1:
	lwz 10, 0(4)
	addi 4, 4, 4
	addi 11, 11, -1
	extsw 11, 11
	cmpld 0, 11, 31
	bge 0, .Ltrips_3_1
	blr
	.size trips_3, . - trips_3

# passes/prepare.rs, `only_marks_time`
	.p2align 2
	.global prepare_1
	.type prepare_1, @function
prepare_1:
1:
	mtctr 5
	bdnz 1b
	bl other
	bdnz 1b
	blr
	.size prepare_1, . - prepare_1
