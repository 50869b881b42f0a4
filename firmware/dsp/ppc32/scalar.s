/* Made by `cargo xtask regenerate`, which runs through the shims:
   powerpc-linux-gnu-gcc -mcpu=e500mc -mno-isel -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O2 -S scalar.c */
	.file	"scalar.c"
	.machine e500mc
	.section	".text"
	.align 2
	.p2align 4,,15
	.globl add_i32
	.type	add_i32, @function
add_i32:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,6,0
	blelr- 0		# lathe-fact: reads
	andi. 9,6,0x1
	addi 11,6,-1
	addi 7,4,-4
	addi 8,5,-4
	addi 10,3,-4
	bne- 0,.L12	# lathe-fact: taken=50
.L6:
	srwi 9,6,1
	mtctr 9	
.L3:
	lwz 9,4(7)	# lathe-fact: ordinary align=4
	addi 4,7,4
	lwz 3,4(8)	# lathe-fact: ordinary align=4
	addi 5,8,4
	addi 6,10,4
	addi 7,7,8
	add 9,9,3
	addi 8,8,8
	stw 9,4(10)	# lathe-fact: ordinary align=4
	addi 10,10,8
	lwz 9,4(4)	# lathe-fact: ordinary align=4
	lwz 5,4(5)	# lathe-fact: ordinary align=4
	add 9,9,5
	stw 9,4(6)	# lathe-fact: ordinary align=4
	bdnz .L3		# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.p2align 4,,15
.L12:
	lwz 9,0(4)	# lathe-fact: ordinary align=4
	mr 8,5	
	lwz 5,0(5)	# lathe-fact: ordinary align=4
	cmpwi 0,11,0
	mr 7,4	
	mr 10,3	
	add 9,9,5
	stw 9,0(3)	# lathe-fact: ordinary align=4
	bne+ 0,.L6	# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.size	add_i32,.-add_i32
	.align 2
	.p2align 4,,15
	.globl scale_q15
	.type	scale_q15, @function
scale_q15:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,6,0
	addi 8,4,-2
	addi 10,3,-2
	blelr- 0		# lathe-fact: reads
	andi. 9,6,0x1
	addi 7,6,-1
	bne- 0,.L26	# lathe-fact: taken=50
.L20:
	srwi 9,6,1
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
	blr		# lathe-fact: reads
	.p2align 4,,15
.L26:
	lha 9,0(4)	# lathe-fact: ordinary align=2
	cmpwi 0,7,0
	mr 8,4	
	mr 10,3	
	mullw 9,9,5
	srawi 9,9,15
	sth 9,0(3)	# lathe-fact: ordinary align=2
	bne+ 0,.L20	# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.size	scale_q15,.-scale_q15
	.align 2
	.p2align 4,,15
	.globl relu_i8
	.type	relu_i8, @function
relu_i8:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,5,0
	blelr- 0		# lathe-fact: reads
	addi 4,4,-1
	addi 3,3,-1
	mtctr 5	
	.p2align 4,,15
.L30:
	lbzu 10,1(4)	# lathe-fact: ordinary
	rlwinm 9,10,25,31,31
	addic 9,9,-1
	subfe 9,9,9
	and 9,9,10
	stbu 9,1(3)	# lathe-fact: ordinary
	bdnz .L30		# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.size	relu_i8,.-relu_i8
	.align 2
	.p2align 4,,15
	.globl axpy_f32
	.type	axpy_f32, @function
axpy_f32:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,5,0
	blelr- 0		# lathe-fact: reads
	andi. 9,5,0x1
	addi 10,5,-1
	addi 9,3,-4
	addi 8,4,-4
	bne- 0,.L43	# lathe-fact: taken=50
.L38:
	srwi 10,5,1
	mtctr 10	
.L35:
	lfs 12,4(8)	# lathe-fact: ordinary align=4
	addi 7,8,4
	lfs 0,4(9)	# lathe-fact: ordinary align=4
	addi 10,9,4
	addi 8,8,8
	addi 9,9,8
	fmuls 12,1,12
	fadds 0,0,12
	stfs 0,-4(9)	# lathe-fact: ordinary align=4
	lfs 12,4(7)	# lathe-fact: ordinary align=4
	lfs 0,4(10)	# lathe-fact: ordinary align=4
	fmuls 12,1,12
	fadds 0,0,12
	stfs 0,4(10)	# lathe-fact: ordinary align=4
	bdnz .L35		# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.p2align 4,,15
.L43:
	lfs 12,0(4)	# lathe-fact: ordinary align=4
	cmpwi 0,10,0
	lfs 0,0(3)	# lathe-fact: ordinary align=4
	mr 8,4	
	mr 9,3	
	fmuls 12,1,12
	fadds 0,0,12
	stfs 0,0(3)	# lathe-fact: ordinary align=4
	bne+ 0,.L38	# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.size	axpy_f32,.-axpy_f32
	.align 2
	.p2align 4,,15
	.globl dot_q15
	.type	dot_q15, @function
dot_q15:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,5,0
	ble- 0,.L47	# lathe-fact: taken=11
	addi 10,3,-2
	addi 4,4,-2
	mtctr 5	
	li 3,0	
	.p2align 4,,15
.L46:
	lhau 9,2(10)	# lathe-fact: ordinary align=2
	lhau 8,2(4)	# lathe-fact: ordinary align=2
	mullw 9,9,8
	add 3,3,9
	bdnz .L46		# lathe-fact: taken=89
	blr		# lathe-fact: reads r3
	.p2align 4,,15
.L47:
	li 3,0	
	blr		# lathe-fact: reads r3
	.size	dot_q15,.-dot_q15
	.align 2
	.p2align 4,,15
	.globl sum_u8
	.type	sum_u8, @function
sum_u8:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,4,0
	ble- 0,.L53	# lathe-fact: taken=11
	andi. 6,4,0x3
	addi 5,4,-1
	mr 7,4	
	addi 10,3,-1
	li 9,0	
	li 8,0	
	beq- 0,.L60	# lathe-fact: taken=25
	cmpwi 0,6,1
	beq- 0,.L64	# lathe-fact: taken=33
	cmpwi 0,6,2
	beq- 0,.L65	# lathe-fact: taken=50
	lbz 9,0(3)	# lathe-fact: ordinary
	mr 10,3	
	mr 4,5	
.L65:
	lbzu 6,1(10)	# lathe-fact: ordinary
	addi 4,4,-1
	add 9,9,6
.L64:
	lbzu 6,1(10)	# lathe-fact: ordinary
	cmpwi 0,4,1
	add 9,9,6
	beq- 0,.L70	# lathe-fact: taken=11
.L60:
	srwi 7,7,2
	mtctr 7	
.L52:
	lbz 4,1(10)	# lathe-fact: ordinary
	lbz 5,2(10)	# lathe-fact: ordinary
	lbz 6,3(10)	# lathe-fact: ordinary
	lbzu 7,4(10)	# lathe-fact: ordinary
	add 9,9,4
	add 8,8,5
	add 9,9,6
	add 8,8,7
	bdnz .L52		# lathe-fact: taken=89
.L70:
	add 3,9,8
	blr		# lathe-fact: reads r3
	.p2align 4,,15
.L53:
	li 3,0	
	blr		# lathe-fact: reads r3
	.size	sum_u8,.-sum_u8
	.align 2
	.p2align 4,,15
	.globl peak_i32
	.type	peak_i32, @function
peak_i32:
	# lathe-fact: function
	# lathe-fact: no-vectors
	cmpwi 0,4,0
	mr 10,3	
	ble- 0,.L76	# lathe-fact: taken=11
	andi. 9,4,0x1
	addi 9,3,-4
	lis 3,0x8000
	bne- 0,.L87	# lathe-fact: taken=50
.L80:
	srwi 10,4,1
	mtctr 10	
.L75:
	lwz 8,4(9)	# lathe-fact: ordinary align=4
	addi 10,9,4
	addi 9,10,4
	cmpw 0,3,8
	bge- 0,.L74	# lathe-fact: taken=50
	mr 3,8	
.L74:
	lwz 10,4(10)	# lathe-fact: ordinary align=4
	cmpw 0,3,10
	bge- 0,.L81	# lathe-fact: taken=50
	mr 3,10	
.L81:
	bdnz .L75		# lathe-fact: taken=89
	blr		# lathe-fact: reads r3
	.p2align 4,,15
.L87:
	mr 9,10	
	lwz 10,0(10)	# lathe-fact: ordinary align=4
	cmpw 0,3,10
	bge- 0,.L78	# lathe-fact: taken=50
	mr 3,10	
.L78:
	cmpwi 0,4,1
	bne+ 0,.L80	# lathe-fact: taken=89
	blr		# lathe-fact: reads r3
	.p2align 4,,15
.L76:
	lis 3,0x8000
	blr		# lathe-fact: reads r3
	.size	peak_i32,.-peak_i32
	.align 2
	.p2align 4,,15
	.globl fir_q15
	.type	fir_q15, @function
fir_q15:
	# lathe-fact: function
	# lathe-fact: no-vectors
	mr. 0,7
	blelr- 0		# lathe-fact: reads
	cmpwi 7,6,0
	addi 12,3,-2
	li 11,0	
	addi 3,4,-2
	ble- 7,.L96	# lathe-fact: taken=11
	.p2align 4,,15
.L92:
	addi 7,5,-2
	mr 8,3	
	li 10,0	
	mtctr 6	
	.p2align 4,,15
.L91:
	lhau 9,2(8)	# lathe-fact: ordinary align=2
	lhau 4,2(7)	# lathe-fact: ordinary align=2
	mullw 9,9,4
	add 10,10,9
	bdnz .L91		# lathe-fact: taken=89
	addi 11,11,1
	cmpw 0,0,11
	rlwinm 10,10,17,16,31
	sthu 10,2(12)	# lathe-fact: ordinary align=2
	addi 3,3,2
	beqlr- 0		# lathe-fact: reads
.L97:
	bgt+ 7,.L92	# lathe-fact: taken=89
.L96:
	addi 11,11,1
	li 10,0	
	cmpw 0,0,11
	sthu 10,2(12)	# lathe-fact: ordinary align=2
	addi 3,3,2
	bne+ 0,.L97	# lathe-fact: taken=89
	blr		# lathe-fact: reads
	.size	fir_q15,.-fir_q15
	.ident	"GCC: (Debian 12.2.0-13) 12.2.0"
	.gnu_attribute 4, 1
	.section	.note.GNU-stack,"",@progbits
	# lathe-fact: flags -msecure-plt -mcpu=e500mc -mno-isel
