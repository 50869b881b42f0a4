# ppc32
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.text

# passes/counter.rs, `choose_end`
	.p2align 2
	.global counter_1
	.type counter_1, @function
counter_1:
	li 11, -1
	li 12, 0
.Lcounter_1_1:
	lwz 9, 0(4)
	beq 6, .Lcounter_1_2
	cmpw 0, 12, 11
	ble 0, .Lcounter_1_2
	addi 12, 12, -1
	b .Lcounter_1_1
.Lcounter_1_2:
	blr
	.size counter_1, . - counter_1
