# power9 -O2
	.text

# Two copies of the body are rolled up again.
# expect unrolled: vectorized
	.global unrolled
	.type unrolled, @function
unrolled:
	mtctr 5
	cmpdi 5,0
	blelr
1:
	lwz 9,0(4)
	not 9,9
	stw 9,0(3)
	lwz 9,4(4)
	not 9,9
	stw 9,4(3)
	addi 3,3,8
	addi 4,4,8
	bdnz 1b
	blr
	.size unrolled, . - unrolled

# VSX has no masked store.
# expect conditional: a conditional store
	.global conditional
	.type conditional, @function
conditional:
	mtctr 5
1:
	lwzu 9,4(4)
	cmpwi 9,0
	ble 2f
	stw 9,0(3)
2:
	addi 3,3,4
	bdnz 1b
	blr
	.size conditional, . - conditional
