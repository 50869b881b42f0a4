/* Made by `cargo xtask regenerate`, which runs:
   riscv64-unknown-elf-gcc -march=rv32gcv -mabi=ilp32d -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O1 -S main.c */
	.file	"main.c"
	.option nopic
	.attribute arch, "rv32i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_v1p0_zicsr2p0_zifencei2p0_zve32f1p0_zve32x1p0_zve64d1p0_zve64f1p0_zve64x1p0_zvl128b1p0_zvl32b1p0_zvl64b1p0"
	.attribute unaligned_access, 0
	.attribute stack_align, 16
	.text
	.align	1
	.type	random_word, @function
random_word:
	lui	a3,%hi(seed)
	lw	a5,%lo(seed)(a3)
	slli	a4,a5,13
	xor	a4,a4,a5
	srli	a5,a4,17
	xor	a5,a5,a4
	slli	a0,a5,5
	xor	a0,a0,a5
	sw	a0,%lo(seed)(a3)
	ret
	.size	random_word, .-random_word
	.align	1
	.type	check_fir, @function
check_fir:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L3
	lui	a1,%hi(.LANCHOR0)
	addi	a1,a1,%lo(.LANCHOR0)
	slli	t4,s0,1
	li	t1,0
	lui	t3,%hi(.LANCHOR0+1252)
	addi	t3,t3,%lo(.LANCHOR0+1252)
	lui	a0,%hi(.LANCHOR1)
	addi	a0,a0,%lo(.LANCHOR1)
	addi	a7,a0,-1672
.L5:
	add	a3,t3,t1
	addi	a5,a0,-1632
	li	a2,0
.L4:
	lh	a4,0(a3)
	lh	a6,0(a5)
	mul	a4,a4,a6
	add	a2,a2,a4
	addi	a3,a3,-2
	mv	a4,a5
	addi	a5,a5,-2
	bne	a4,a7,.L4
	srli	a2,a2,15
	sh	a2,0(a1)
	addi	a1,a1,2
	addi	t1,t1,2
	bne	t1,t4,.L5
.L3:
	call	lathe_clock_start
	mv	s2,a0
	lui	a5,%hi(.LANCHOR1)
	addi	a5,a5,%lo(.LANCHOR1)
	mv	a4,s0
	li	a3,21
	addi	a2,a5,-1672
	lui	a1,%hi(.LANCHOR0+1212)
	addi	a1,a1,%lo(.LANCHOR0+1212)
	addi	a0,a5,-460
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_fir, .-check_fir
	.align	1
	.type	check_peak, @function
check_peak:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	lui	a5,%hi(.LANCHOR0)
	li	a4,-2147483648
	sw	a4,%lo(.LANCHOR0)(a5)
	ble	a1,zero,.L10
	lui	a5,%hi(.LANCHOR0+1212)
	addi	a5,a5,%lo(.LANCHOR0+1212)
	slli	a2,a1,2
	add	a2,a2,a5
	li	a1,0
	li	a3,-2147483648
	li	a6,1
	j	.L12
.L11:
	addi	a5,a5,4
	beq	a5,a2,.L15
.L12:
	lw	a4,0(a5)
	ble	a4,a3,.L11
	mv	a3,a4
	mv	a1,a6
	j	.L11
.L15:
	beq	a1,zero,.L10
	lui	a5,%hi(.LANCHOR0)
	sw	a3,%lo(.LANCHOR0)(a5)
.L10:
	call	lathe_clock_start
	mv	s1,a0
	mv	a1,s0
	lui	a0,%hi(.LANCHOR0+1212)
	addi	a0,a0,%lo(.LANCHOR0+1212)
	jalr	s2
	lui	a5,%hi(.LANCHOR1-460)
	sw	a0,%lo(.LANCHOR1-460)(a5)
	mv	a0,s1
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_peak, .-check_peak
	.align	1
	.type	check_sum, @function
check_sum:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	lui	a5,%hi(.LANCHOR0)
	sw	zero,%lo(.LANCHOR0)(a5)
	ble	a1,zero,.L17
	lui	a5,%hi(.LANCHOR0+1212)
	addi	a5,a5,%lo(.LANCHOR0+1212)
	add	a2,a1,a5
	li	a4,0
.L18:
	lbu	a3,0(a5)
	add	a4,a4,a3
	addi	a5,a5,1
	bne	a5,a2,.L18
	lui	a5,%hi(.LANCHOR0)
	sw	a4,%lo(.LANCHOR0)(a5)
.L17:
	call	lathe_clock_start
	mv	s1,a0
	mv	a1,s0
	lui	a0,%hi(.LANCHOR0+1212)
	addi	a0,a0,%lo(.LANCHOR0+1212)
	jalr	s2
	lui	a5,%hi(.LANCHOR1-460)
	sw	a0,%lo(.LANCHOR1-460)(a5)
	mv	a0,s1
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_sum, .-check_sum
	.align	1
	.type	check_axpy, @function
check_axpy:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L22
	lui	a2,%hi(.LANCHOR0)
	addi	a3,a2,%lo(.LANCHOR0)
	addi	a3,a3,1212
	lui	a6,%hi(.LANCHOR1)
	addi	a6,a6,%lo(.LANCHOR1)
	addi	a1,a6,-1672
	addi	a6,a6,-460
	addi	a2,a2,%lo(.LANCHOR0)
	slli	a7,s0,2
	add	a7,a7,a3
	li	a0,1065353216
	lui	a5,%hi(.LC0)
	flw	fa4,%lo(.LC0)(a5)
.L23:
	lw	a5,0(a3)
	srli	a5,a5,9
	or	a5,a5,a0
	sw	a5,0(a3)
	lw	a4,0(a1)
	srli	a4,a4,9
	or	a4,a4,a0
	sw	a4,0(a6)
	fmv.w.x	fa5,a5
	fmul.s	fa5,fa4,fa5
	fmv.w.x	fa3,a4
	fadd.s	fa5,fa5,fa3
	fsw	fa5,0(a2)
	addi	a3,a3,4
	addi	a1,a1,4
	addi	a6,a6,4
	addi	a2,a2,4
	bne	a3,a7,.L23
.L22:
	call	lathe_clock_start
	mv	s2,a0
	mv	a2,s0
	lui	a5,%hi(.LC0)
	flw	fa0,%lo(.LC0)(a5)
	lui	a1,%hi(.LANCHOR0+1212)
	addi	a1,a1,%lo(.LANCHOR0+1212)
	lui	a0,%hi(.LANCHOR1-460)
	addi	a0,a0,%lo(.LANCHOR1-460)
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_axpy, .-check_axpy
	.align	1
	.type	check_relu, @function
check_relu:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L27
	lui	a6,%hi(.LANCHOR0)
	addi	a3,a6,%lo(.LANCHOR0)
	addi	a3,a3,1212
	addi	a6,a6,%lo(.LANCHOR0)
	add	a7,a1,a3
.L29:
	lbu	a4,0(a3)
	slli	a5,a4,24
	srai	a5,a5,24
	not	a5,a5
	srai	a5,a5,31
	and	a4,a4,a5
	sb	a4,0(a6)
	addi	a3,a3,1
	addi	a6,a6,1
	bne	a3,a7,.L29
.L27:
	call	lathe_clock_start
	mv	s2,a0
	mv	a2,s0
	lui	a1,%hi(.LANCHOR0+1212)
	addi	a1,a1,%lo(.LANCHOR0+1212)
	lui	a0,%hi(.LANCHOR1-460)
	addi	a0,a0,%lo(.LANCHOR1-460)
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_relu, .-check_relu
	.align	1
	.type	check_scale, @function
check_scale:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L33
	lui	a2,%hi(.LANCHOR0)
	addi	a4,a2,%lo(.LANCHOR0)
	addi	a4,a4,1212
	addi	a2,a2,%lo(.LANCHOR0)
	slli	a7,a1,1
	add	a7,a7,a4
	li	a6,-24576
	addi	a6,a6,1406
.L34:
	lh	a5,0(a4)
	mul	a5,a5,a6
	srai	a5,a5,15
	sh	a5,0(a2)
	addi	a4,a4,2
	addi	a2,a2,2
	bne	a4,a7,.L34
.L33:
	call	lathe_clock_start
	mv	s2,a0
	mv	a3,s0
	li	a2,-24576
	addi	a2,a2,1406
	lui	a1,%hi(.LANCHOR0+1212)
	addi	a1,a1,%lo(.LANCHOR0+1212)
	lui	a0,%hi(.LANCHOR1-460)
	addi	a0,a0,%lo(.LANCHOR1-460)
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_scale, .-check_scale
	.align	1
	.type	check_add, @function
check_add:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	sw	s1,4(sp)
	sw	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L38
	lui	a2,%hi(.LANCHOR0)
	addi	a5,a2,%lo(.LANCHOR0)
	addi	a5,a5,1212
	lui	a6,%hi(.LANCHOR1-1672)
	addi	a6,a6,%lo(.LANCHOR1-1672)
	addi	a2,a2,%lo(.LANCHOR0)
	slli	t1,a1,2
	add	t1,t1,a5
.L39:
	lw	a4,0(a5)
	lw	a7,0(a6)
	add	a4,a4,a7
	sw	a4,0(a2)
	addi	a5,a5,4
	addi	a6,a6,4
	addi	a2,a2,4
	bne	a5,t1,.L39
.L38:
	call	lathe_clock_start
	mv	s2,a0
	lui	a5,%hi(.LANCHOR1)
	addi	a5,a5,%lo(.LANCHOR1)
	mv	a3,s0
	addi	a2,a5,-1672
	lui	a1,%hi(.LANCHOR0+1212)
	addi	a1,a1,%lo(.LANCHOR0+1212)
	addi	a0,a5,-460
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,12(sp)
	lw	s0,8(sp)
	lw	s1,4(sp)
	lw	s2,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	check_add, .-check_add
	.align	1
	.type	print_number, @function
print_number:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	mv	s0,a0
	li	a5,9
	bgtu	a0,a5,.L45
.L43:
	li	a5,10
	remu	a0,s0,a5
	addi	a0,a0,48
	call	lathe_putchar
	lw	ra,12(sp)
	lw	s0,8(sp)
	addi	sp,sp,16
	jr	ra
.L45:
	li	a0,10
	divu	a0,s0,a0
	call	print_number
	j	.L43
	.size	print_number, .-print_number
	.align	1
	.type	print, @function
print:
	addi	sp,sp,-16
	sw	ra,12(sp)
	sw	s0,8(sp)
	mv	s0,a0
	lbu	a0,0(a0)
	beq	a0,zero,.L46
.L48:
	addi	s0,s0,1
	call	lathe_putchar
	lbu	a0,0(s0)
	bne	a0,zero,.L48
.L46:
	lw	ra,12(sp)
	lw	s0,8(sp)
	addi	sp,sp,16
	jr	ra
	.size	print, .-print
	.align	1
	.type	check_dot, @function
check_dot:
	addi	sp,sp,-32
	sw	ra,28(sp)
	sw	s0,24(sp)
	sw	s1,20(sp)
	sw	s2,16(sp)
	sw	s3,12(sp)
	sw	s4,8(sp)
	mv	s1,a0
	mv	s0,a1
	beq	a1,zero,.L54
	li	a4,-2147483648
	xori	a4,a4,-1
	add	a4,a1,a4
	slli	a4,a4,1
	lui	t1,%hi(.LANCHOR0+1212)
	addi	t1,t1,%lo(.LANCHOR0+1212)
	add	a5,t1,a4
	lui	a3,%hi(.LANCHOR1-1672)
	addi	a3,a3,%lo(.LANCHOR1-1672)
	add	a3,a3,a4
	li	a6,0
.L53:
	lh	a4,0(a5)
	lh	a7,0(a3)
	mul	a4,a4,a7
	add	a6,a6,a4
	mv	a4,a5
	addi	a5,a5,-2
	addi	a3,a3,-2
	bne	a4,t1,.L53
.L52:
	lui	s3,%hi(.LANCHOR0)
	addi	s3,s3,%lo(.LANCHOR0)
	sw	a6,0(s3)
	call	lathe_clock_start
	mv	s4,a0
	lui	s2,%hi(.LANCHOR1)
	addi	s2,s2,%lo(.LANCHOR1)
	mv	a2,s0
	addi	a1,s2,-1672
	addi	a0,s3,1212
	jalr	s1
	sw	a0,-460(s2)
	mv	a0,s4
	call	lathe_clock_since
	lui	a5,%hi(ticks)
	sw	a0,%lo(ticks)(a5)
	lw	ra,28(sp)
	lw	s0,24(sp)
	lw	s1,20(sp)
	lw	s2,16(sp)
	lw	s3,12(sp)
	lw	s4,8(sp)
	addi	sp,sp,32
	jr	ra
.L54:
	li	a6,0
	j	.L52
	.size	check_dot, .-check_dot
	.section	.rodata.str1.4,"aMS",@progbits,1
	.align	2
.LC1:
	.string	" WRONG hash "
	.align	2
.LC2:
	.string	" ok hash "
	.align	2
.LC3:
	.string	"FAIL\n"
	.align	2
.LC4:
	.string	"PASS\n"
	.align	2
.LC5:
	.string	" ticks "
	.align	2
.LC6:
	.string	"\n"
	.text
	.align	1
	.globl	main
	.type	main, @function
main:
	addi	sp,sp,-96
	sw	ra,92(sp)
	sw	s0,88(sp)
	sw	s1,84(sp)
	sw	s2,80(sp)
	sw	s3,76(sp)
	sw	s4,72(sp)
	sw	s5,68(sp)
	sw	s6,64(sp)
	sw	s7,60(sp)
	sw	s8,56(sp)
	sw	s9,52(sp)
	sw	s10,48(sp)
	sw	s11,44(sp)
	lui	s10,%hi(.LANCHOR2)
	addi	s10,s10,%lo(.LANCHOR2)
	sw	zero,16(sp)
	lui	a5,%hi(.LANCHOR2)
	addi	a5,a5,%lo(.LANCHOR2)
	sw	a5,24(sp)
	addi	a5,a5,142
	sw	a5,8(sp)
	lui	s11,%hi(.LANCHOR0)
	lui	a5,%hi(.LANCHOR1)
	addi	a5,a5,%lo(.LANCHOR1)
	sw	a5,12(sp)
	lui	a5,%hi(.LC2)
	addi	a5,a5,%lo(.LC2)
	sw	a5,28(sp)
	j	.L63
.L62:
	call	print
	mv	a0,s6
	call	print_number
	lui	a0,%hi(.LC5)
	addi	a0,a0,%lo(.LC5)
	call	print
	lui	a5,%hi(ticks)
	lw	a0,%lo(ticks)(a5)
	call	print_number
	lui	a0,%hi(.LC6)
	addi	a0,a0,%lo(.LC6)
	call	print
	snez	s7,s7
	lw	a5,16(sp)
	add	a5,a5,s7
	sw	a5,16(sp)
	addi	s10,s10,12
	lui	a5,%hi(.LANCHOR2+120)
	addi	a5,a5,%lo(.LANCHOR2+120)
	beq	s10,a5,.L71
.L63:
	lw	a5,24(sp)
	addi	s8,a5,120
	li	s6,0
	li	s7,0
	sw	s10,20(sp)
.L58:
	lui	a5,%hi(.LANCHOR0)
	addi	a5,a5,%lo(.LANCHOR0)
	addi	s1,a5,1212
	lw	a5,12(sp)
	addi	s5,a5,-1672
	addi	s4,s11,%lo(.LANCHOR0)
	addi	s0,a5,-460
	addi	s9,s1,1212
	mv	s3,s0
	addi	s2,s11,%lo(.LANCHOR0)
.L59:
	call	random_word
	sw	a0,0(s1)
	call	random_word
	sw	a0,0(s5)
	call	random_word
	sw	a0,0(s2)
	sw	a0,0(s3)
	addi	s1,s1,4
	addi	s5,s5,4
	addi	s2,s2,4
	addi	s3,s3,4
	bne	s1,s9,.L59
	lw	a5,4(s10)
	lbu	a1,0(s8)
	lw	a0,8(s10)
	jalr	a5
	addi	a3,s0,1212
.L60:
	lw	a4,0(s0)
	lw	a5,0(s4)
	xor	a5,a4,a5
	or	s7,s7,a5
	slli	a5,s6,5
	sub	a5,a5,s6
	add	s6,a4,a5
	addi	s0,s0,4
	addi	s4,s4,4
	bne	a3,s0,.L60
	addi	s8,s8,1
	lw	a5,8(sp)
	bne	s8,a5,.L58
	lw	a5,20(sp)
	lw	a0,0(a5)
	call	print
	lw	a0,28(sp)
	beq	s7,zero,.L62
	lui	a5,%hi(.LC1)
	addi	a0,a5,%lo(.LC1)
	j	.L62
.L71:
	lw	a5,16(sp)
	beq	a5,zero,.L66
	lui	a0,%hi(.LC3)
	addi	a0,a0,%lo(.LC3)
.L64:
	call	print
	lw	a0,16(sp)
	lw	ra,92(sp)
	lw	s0,88(sp)
	lw	s1,84(sp)
	lw	s2,80(sp)
	lw	s3,76(sp)
	lw	s4,72(sp)
	lw	s5,68(sp)
	lw	s6,64(sp)
	lw	s7,60(sp)
	lw	s8,56(sp)
	lw	s9,52(sp)
	lw	s10,48(sp)
	lw	s11,44(sp)
	addi	sp,sp,96
	jr	ra
.L66:
	lui	a0,%hi(.LC4)
	addi	a0,a0,%lo(.LC4)
	j	.L64
	.size	main, .-main
	.section	.rodata.str1.4
	.align	2
.LC7:
	.string	"add_i32"
	.align	2
.LC8:
	.string	"scale_q15"
	.align	2
.LC9:
	.string	"relu_i8"
	.align	2
.LC10:
	.string	"axpy_f32"
	.align	2
.LC11:
	.string	"dot_q15"
	.align	2
.LC12:
	.string	"sum_u8"
	.align	2
.LC13:
	.string	"peak_i32"
	.align	2
.LC14:
	.string	"fir_q15"
	.align	2
.LC15:
	.string	"add_i32_hand"
	.align	2
.LC16:
	.string	"sum_u8_hand"
	.section	.srodata.cst4,"aM",@progbits,4
	.align	2
.LC0:
	.word	1050253722
	.section	.rodata
	.align	2
	.set	.LANCHOR2,. + 0
	.type	tests, @object
	.size	tests, 120
tests:
	.word	.LC7
	.word	check_add
	.word	add_i32
	.word	.LC8
	.word	check_scale
	.word	scale_q15
	.word	.LC9
	.word	check_relu
	.word	relu_i8
	.word	.LC10
	.word	check_axpy
	.word	axpy_f32
	.word	.LC11
	.word	check_dot
	.word	dot_q15
	.word	.LC12
	.word	check_sum
	.word	sum_u8
	.word	.LC13
	.word	check_peak
	.word	peak_i32
	.word	.LC14
	.word	check_fir
	.word	fir_q15
	.word	.LC15
	.word	check_add
	.word	add_i32_hand
	.word	.LC16
	.word	check_sum
	.word	sum_u8_hand
	.type	sizes, @object
	.size	sizes, 22
sizes:
	.string	""
	.ascii	"\001\002\003\004\005\007\b\t\017\020\021\037 !?@A\177\200\201"
	.ascii	"\372"
	.bss
	.align	2
	.set	.LANCHOR0,. + 0
	.set	.LANCHOR1,. + 4096
	.type	expected, @object
	.size	expected, 1212
expected:
	.zero	1212
	.type	a, @object
	.size	a, 1212
a:
	.zero	1212
	.type	b, @object
	.size	b, 1212
b:
	.zero	1212
	.type	out, @object
	.size	out, 1212
out:
	.zero	1212
	.section	.sbss,"aw",@nobits
	.align	2
	.type	ticks, @object
	.size	ticks, 4
ticks:
	.zero	4
	.section	.sdata,"aw"
	.align	2
	.type	seed, @object
	.size	seed, 4
seed:
	.word	1
	.ident	"GCC: (12.2.0-14+deb12u1+11+b2) 12.2.0"
