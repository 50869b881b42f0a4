/* Made by `cargo xtask regenerate`, which runs through the shims:
   powerpc64le-linux-gnu-gcc -mcpu=power9 -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O2 -S scalar.c */
	.file	"scalar.c"
	.machine power9
	.abiversion 2
	.section	".text"
	.align 2
	.p2align 4,,15
	.globl add_i32
	.type	add_i32, @function
add_i32:
	# lathe-fact: function
	cmpwi 0,6,0
	blelr 0		# lathe-fact: reads r2
	andi. 9,6,0x1
	addi 7,4,-4
	addi 8,5,-4
	addi 10,3,-4
	addi 9,6,-1
	bne 0,.L12	# lathe-fact: taken=50
.L6:
	srdi 9,6,1
	mtctr 9	
.L3:
	lwz 9,4(7)	# lathe-fact: ordinary align=4
	lwz 3,4(8)	# lathe-fact: ordinary align=4
	addi 4,7,4
	addi 5,8,4
	addi 6,10,4
	addi 7,7,8
	addi 8,8,8
	addi 10,10,8
	add 9,9,3
	stw 9,-4(10)	# lathe-fact: ordinary align=4
	lwz 9,4(4)	# lathe-fact: ordinary align=4
	lwz 5,4(5)	# lathe-fact: ordinary align=4
	add 9,9,5
	stw 9,4(6)	# lathe-fact: ordinary align=4
	bdnz .L3		# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.p2align 4,,15
.L12:
	mr 8,5	
	cmpdi 0,9,0
	lwz 5,0(5)	# lathe-fact: ordinary align=4
	lwz 9,0(4)	# lathe-fact: ordinary align=4
	mr 7,4	
	mr 10,3	
	add 9,9,5
	stw 9,0(3)	# lathe-fact: ordinary align=4
	bne 0,.L6	# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	add_i32,.-add_i32
	.align 2
	.p2align 4,,15
	.globl scale_q15
	.type	scale_q15, @function
scale_q15:
	# lathe-fact: function
	cmpwi 0,6,0
	blelr 0		# lathe-fact: reads r2
	andi. 9,6,0x1
	addi 8,4,-2
	addi 10,3,-2
	addi 9,6,-1
	bne 0,.L24	# lathe-fact: taken=50
.L19:
	srdi 9,6,1
	mtctr 9	
.L15:
	lha 9,2(8)	# lathe-fact: ordinary align=2
	addi 6,8,2
	addi 7,10,2
	addi 8,8,4
	addi 10,10,4
	mullw 9,9,5
	srawi 9,9,15
	sth 9,-2(10)	# lathe-fact: ordinary align=2
	lha 9,2(6)	# lathe-fact: ordinary align=2
	mullw 9,9,5
	srawi 9,9,15
	sth 9,2(7)	# lathe-fact: ordinary align=2
	bdnz .L15		# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.p2align 4,,15
.L24:
	cmpdi 0,9,0
	lha 9,0(4)	# lathe-fact: ordinary align=2
	mr 8,4	
	mr 10,3	
	mullw 9,9,5
	srawi 9,9,15
	sth 9,0(3)	# lathe-fact: ordinary align=2
	bne 0,.L19	# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	scale_q15,.-scale_q15
	.align 2
	.p2align 4,,15
	.globl relu_i8
	.type	relu_i8, @function
relu_i8:
	# lathe-fact: function
	cmpwi 0,5,0
	blelr 0		# lathe-fact: reads r2
	mtctr 5	
	addi 4,4,-1
	addi 3,3,-1
	.p2align 4,,15
.L28:
	lbzu 10,1(4)	# lathe-fact: ordinary
	extsb 9,10
	not 9,9
	srawi 9,9,31
	and 10,10,9
	stbu 10,1(3)	# lathe-fact: ordinary
	bdnz .L28		# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	relu_i8,.-relu_i8
	.align 2
	.p2align 4,,15
	.globl axpy_f32
	.type	axpy_f32, @function
axpy_f32:
	# lathe-fact: function
	cmpwi 0,6,0
	blelr 0		# lathe-fact: reads r2
	andi. 10,6,0x1
	li 9,0	
	addi 10,6,-1
	bne 0,.L41	# lathe-fact: taken=50
.L36:
	srdi 10,6,1
	mtctr 10	
.L33:
	lfsx 12,4,9	# lathe-fact: ordinary align=4
	lfsx 0,3,9	# lathe-fact: ordinary align=4
	addi 10,9,4
	fmuls 12,1,12
	fadds 0,0,12
	stfsx 0,3,9	# lathe-fact: ordinary align=4
	addi 9,9,8
	lfsx 12,4,10	# lathe-fact: ordinary align=4
	lfsx 0,3,10	# lathe-fact: ordinary align=4
	fmuls 12,1,12
	fadds 0,0,12
	stfsx 0,3,10	# lathe-fact: ordinary align=4
	bdnz .L33		# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.p2align 4,,15
.L41:
	lfs 12,0(4)	# lathe-fact: ordinary align=4
	lfs 0,0(3)	# lathe-fact: ordinary align=4
	cmpdi 0,10,0
	li 9,4	
	fmuls 12,1,12
	fadds 0,0,12
	stfs 0,0(3)	# lathe-fact: ordinary align=4
	bne 0,.L36	# lathe-fact: taken=89
	blr		# lathe-fact: reads r2
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	axpy_f32,.-axpy_f32
	.align 2
	.p2align 4,,15
	.globl dot_q15
	.type	dot_q15, @function
dot_q15:
	# lathe-fact: function
	cmpwi 0,5,0
	ble 0,.L45	# lathe-fact: taken=11
	mtctr 5	
	addi 9,3,-2
	addi 4,4,-2
	li 3,0	
	.p2align 4,,15
.L44:
	lhau 8,2(9)	# lathe-fact: ordinary align=2
	lhau 10,2(4)	# lathe-fact: ordinary align=2
	maddld 3,8,10,3
	bdnz .L44		# lathe-fact: taken=89
	extsw 3,3
	blr		# lathe-fact: reads r2 r3
	.p2align 4,,15
.L45:
	li 3,0	
	extsw 3,3
	blr		# lathe-fact: reads r2 r3
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	dot_q15,.-dot_q15
	.align 2
	.p2align 4,,15
	.globl sum_u8
	.type	sum_u8, @function
sum_u8:
	# lathe-fact: function
	cmpwi 0,4,0
	ble 0,.L51	# lathe-fact: taken=11
	andi. 6,4,0x3
	addi 10,3,-1
	li 9,0	
	li 8,0	
	addi 5,4,-1
	mr 7,4	
	beq 0,.L58	# lathe-fact: taken=25
	cmpdi 0,6,1
	beq 0,.L62	# lathe-fact: taken=33
	cmpdi 0,6,2
	beq 0,.L63	# lathe-fact: taken=50
	lbz 9,0(3)	# lathe-fact: ordinary
	mr 10,3	
	mr 4,5	
.L63:
	lbzu 6,1(10)	# lathe-fact: ordinary
	addi 4,4,-1
	add 9,9,6
.L62:
	lbzu 6,1(10)	# lathe-fact: ordinary
	cmpdi 0,4,1
	add 9,9,6
	beq 0,.L68	# lathe-fact: taken=11
.L58:
	srdi 7,7,2
	mtctr 7	
.L50:
	lbz 4,1(10)	# lathe-fact: ordinary
	lbz 5,2(10)	# lathe-fact: ordinary
	lbz 6,3(10)	# lathe-fact: ordinary
	lbzu 7,4(10)	# lathe-fact: ordinary
	add 9,9,4
	add 8,8,5
	add 9,9,6
	add 8,8,7
	bdnz .L50		# lathe-fact: taken=89
.L68:
	add 3,9,8
	rldicl 3,3,0,32
	blr		# lathe-fact: reads r2 r3
	.p2align 4,,15
.L51:
	li 3,0	
	rldicl 3,3,0,32
	blr		# lathe-fact: reads r2 r3
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	sum_u8,.-sum_u8
	.align 2
	.p2align 4,,15
	.globl peak_i32
	.type	peak_i32, @function
peak_i32:
	# lathe-fact: function
	cmpwi 0,4,0
	ble 0,.L73	# lathe-fact: taken=11
	andi. 8,4,0x1
	addi 10,3,-4
	lis 9,0x8000
	addi 8,4,-1
	bne 0,.L81	# lathe-fact: taken=50
.L76:
	srdi 8,4,1
	mtctr 8	
.L72:
	lwz 7,4(10)	# lathe-fact: ordinary align=4
	lwz 8,8(10)	# lathe-fact: ordinary align=4
	addi 10,10,8
	cmpw 0,9,7
	isel 9,7,9,0
	cmpw 0,9,8
	isel 9,8,9,0
	bdnz .L72		# lathe-fact: taken=89
.L71:
	extsw 3,9
	blr		# lathe-fact: reads r2 r3
	.p2align 4,,15
.L81:
	cmpdi 0,8,0
	lwz 8,0(3)	# lathe-fact: ordinary align=4
	mr 10,3	
	cmpw 7,9,8
	isel 9,8,9,28
	bne 0,.L76	# lathe-fact: taken=89
	b .L71	
	.p2align 4,,15
.L73:
	lis 9,0x8000
	extsw 3,9
	blr		# lathe-fact: reads r2 r3
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	peak_i32,.-peak_i32
	.align 2
	.p2align 4,,15
	.globl fir_q15
	.type	fir_q15, @function
fir_q15:
	# lathe-fact: function
	cmpwi 0,7,0
	blelr 0		# lathe-fact: reads r2 r31
	std 31,-8(1)	# lathe-fact: ordinary
	addi 11,4,-2
	addi 31,3,-2
	li 12,0	
	cmpwi 7,6,0
	.p2align 4,,15
.L84:
	ble 7,.L94	# lathe-fact: taken=11
	mtctr 6	
	addi 8,5,-2
	mr 10,11	
	li 9,0	
	.p2align 4,,15
.L85:
	lhau 3,2(10)	# lathe-fact: ordinary align=2
	lhau 4,2(8)	# lathe-fact: ordinary align=2
	maddld 9,3,4,9
	bdnz .L85		# lathe-fact: taken=89
	rldicl 9,9,49,48
.L87:
	addi 12,12,1
	sthu 9,2(31)	# lathe-fact: ordinary align=2
	addi 11,11,2
	cmpw 0,12,7
	bne 0,.L84	# lathe-fact: taken=89
	ld 31,-8(1)	# lathe-fact: ordinary
	blr		# lathe-fact: reads r2 r31
	.p2align 4,,15
.L94:
	li 9,0	
	b .L87	
	.long 0
	.byte 0,0,0,0,0,1,0,0
	.size	fir_q15,.-fir_q15
	.ident	"GCC: (Debian 12.2.0-14) 12.2.0"
	.gnu_attribute 4, 1
	.section	.note.GNU-stack,"",@progbits
	# lathe-fact: flags -msecure-plt -mcpu=power9
