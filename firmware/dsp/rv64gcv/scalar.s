/* Made by `cargo xtask regenerate`, which runs through the shims:
   riscv64-unknown-elf-gcc -march=rv64gcv -mabi=lp64d -mcmodel=medany -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O2 -S scalar.c */
	.file	"scalar.c"
	.option nopic
	.attribute arch, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_v1p0_zicsr2p0_zifencei2p0_zve32f1p0_zve32x1p0_zve64d1p0_zve64f1p0_zve64x1p0_zvl128b1p0_zvl32b1p0_zvl64b1p0"
	.attribute unaligned_access, 0
	.attribute stack_align, 16
	.text
	.align	1
	.globl	add_i32
	.type	add_i32, @function
add_i32:
	# lathe-fact: function
	ble	a3,zero,.L1	# lathe-fact: taken=11
	slli	a3,a3,2
	add	a3,a1,a3
.L3:
	lw	a4,0(a1)		# lathe-fact: ordinary align=4
	lw	a5,0(a2)		# lathe-fact: ordinary align=4
	addi	a1,a1,4
	addi	a2,a2,4
	addw	a5,a5,a4
	sw	a5,0(a0)	# lathe-fact: ordinary align=4
	addi	a0,a0,4
	bne	a1,a3,.L3	# lathe-fact: taken=89
.L1:
	ret		# lathe-fact: reads x1
	.size	add_i32, .-add_i32
	.align	1
	.globl	scale_q15
	.type	scale_q15, @function
scale_q15:
	# lathe-fact: function
	ble	a3,zero,.L6	# lathe-fact: taken=11
	slli	a3,a3,1
	add	a4,a1,a3
.L8:
	lh	a5,0(a1)		# lathe-fact: ordinary align=2
	addi	a0,a0,2
	addi	a1,a1,2
	mulw	a5,a5,a2
	sraiw	a5,a5,15
	sh	a5,-2(a0)	# lathe-fact: ordinary align=2
	bne	a4,a1,.L8	# lathe-fact: taken=89
.L6:
	ret		# lathe-fact: reads x1
	.size	scale_q15, .-scale_q15
	.align	1
	.globl	relu_i8
	.type	relu_i8, @function
relu_i8:
	# lathe-fact: function
	ble	a2,zero,.L11	# lathe-fact: taken=11
	add	a2,a1,a2
.L14:
	lbu	a4,0(a1)	# lathe-fact: ordinary
	addi	a0,a0,1
	addi	a1,a1,1
	slliw	a5,a4,24
	sraiw	a5,a5,24
	not	a5,a5
	srai	a5,a5,63
	and	a4,a4,a5
	sb	a4,-1(a0)	# lathe-fact: ordinary
	bne	a1,a2,.L14	# lathe-fact: taken=89
.L11:
	ret		# lathe-fact: reads x1
	.size	relu_i8, .-relu_i8
	.align	1
	.globl	axpy_f32
	.type	axpy_f32, @function
axpy_f32:
	# lathe-fact: function
	ble	a2,zero,.L16	# lathe-fact: taken=11
	slli	a2,a2,2
	add	a5,a0,a2
.L18:
	flw	fa4,0(a1)	# lathe-fact: ordinary align=4
	flw	fa5,0(a0)	# lathe-fact: ordinary align=4
	addi	a0,a0,4
	fmul.s	fa4,fa0,fa4
	addi	a1,a1,4
	fadd.s	fa5,fa5,fa4
	fsw	fa5,-4(a0)	# lathe-fact: ordinary align=4
	bne	a0,a5,.L18	# lathe-fact: taken=89
.L16:
	ret		# lathe-fact: reads x1
	.size	axpy_f32, .-axpy_f32
	.align	1
	.globl	dot_q15
	.type	dot_q15, @function
dot_q15:
	# lathe-fact: function
	ble	a2,zero,.L23	# lathe-fact: taken=11
	slli	a2,a2,1
	mv	a5,a0
	add	a2,a0,a2
	li	a0,0	
.L22:
	lh	a4,0(a5)		# lathe-fact: ordinary align=2
	lh	a3,0(a1)		# lathe-fact: ordinary align=2
	addi	a5,a5,2
	addi	a1,a1,2
	mulw	a4,a4,a3
	addw	a0,a4,a0
	bne	a2,a5,.L22	# lathe-fact: taken=89
	ret		# lathe-fact: reads x1 x10
.L23:
	li	a0,0	
	ret		# lathe-fact: reads x1 x10
	.size	dot_q15, .-dot_q15
	.align	1
	.globl	sum_u8
	.type	sum_u8, @function
sum_u8:
	# lathe-fact: function
	ble	a1,zero,.L28	# lathe-fact: taken=11
	mv	a5,a0
	add	a1,a0,a1
	li	a0,0	
.L27:
	lbu	a4,0(a5)	# lathe-fact: ordinary
	addi	a5,a5,1
	addw	a0,a4,a0
	bne	a5,a1,.L27	# lathe-fact: taken=89
	ret		# lathe-fact: reads x1 x10
.L28:
	li	a0,0	
	ret		# lathe-fact: reads x1 x10
	.size	sum_u8, .-sum_u8
	.align	1
	.globl	peak_i32
	.type	peak_i32, @function
peak_i32:
	# lathe-fact: function
	ble	a1,zero,.L34	# lathe-fact: taken=11
	slli	a1,a1,2
	mv	a5,a0
	add	a2,a0,a1
	li	a0,-2147483648	
.L33:
	lw	a4,0(a5)		# lathe-fact: ordinary align=4
	addi	a5,a5,4
	mv	a3,a4
	bge	a4,a0,.L32	# lathe-fact: taken=50
	mv	a3,a0
.L32:
	sext.w	a0,a3
	bne	a5,a2,.L33	# lathe-fact: taken=89
	ret		# lathe-fact: reads x1 x10
.L34:
	li	a0,-2147483648	
	ret		# lathe-fact: reads x1 x10
	.size	peak_i32, .-peak_i32
	.align	1
	.globl	fir_q15
	.type	fir_q15, @function
fir_q15:
	# lathe-fact: function
	ble	a4,zero,.L36	# lathe-fact: taken=11
	slli	t4,a3,1
	add	t4,a2,t4
	li	t5,0	
.L38:
	mv	a6,a2
	mv	a7,a1
	li	t1,0	
	li	a5,0	
	ble	a3,zero,.L40	# lathe-fact: taken=11
.L39:
	lh	a5,0(a7)		# lathe-fact: ordinary align=2
	lh	t3,0(a6)		# lathe-fact: ordinary align=2
	addi	a6,a6,2
	addi	a7,a7,2
	mulw	a5,a5,t3
	addw	t1,a5,t1
	bne	t4,a6,.L39	# lathe-fact: taken=89
	srliw	a5,t1,15
	slliw	a5,a5,16
	sraiw	a5,a5,16
.L40:
	sh	a5,0(a0)	# lathe-fact: ordinary align=2
	addiw	t5,t5,1
	addi	a0,a0,2
	addi	a1,a1,2
	bne	a4,t5,.L38	# lathe-fact: taken=89
.L36:
	ret		# lathe-fact: reads x1
	.size	fir_q15, .-fir_q15
	.ident	"GCC: (12.2.0-14+deb12u1+11+b2) 12.2.0"
	# lathe-fact: flags -march=rv64gcv -mabi=lp64d -mcmodel=medany -misa-spec=20191213 -march=rv64imafdcv_zicsr_zifencei_zve32f_zve32x_zve64d_zve64f_zve64x_zvl128b_zvl32b_zvl64b
