/* Made by `cargo xtask regenerate`, which runs:
   powerpc-linux-gnu-gcc -mcpu=e500mc -mno-isel -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O1 -S main.c */
	.file	"main.c"
	.machine e500mc
	.section	".text"
	.align 2
	.type	random_word, @function
random_word:
	lis 8,.LANCHOR0@ha
	lwz 9,.LANCHOR0@l(8)
	slwi 10,9,13
	xor 10,10,9
	srwi 9,10,17
	xor 9,9,10
	slwi 3,9,5
	xor 3,3,9
	stw 3,.LANCHOR0@l(8)
	blr
	.size	random_word,.-random_word
	.align 2
	.type	check_fir, @function
check_fir:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 29,3
	mr. 30,4
	ble- 0,.L3
	slwi 12,30,1
	li 5,0
	lis 4,.LANCHOR1@ha
	la 4,.LANCHOR1@l(4)
	addi 0,4,42
	addi 11,4,2424
.L5:
	add 7,0,5
	addi 8,4,1254
	li 10,0
	li 9,21
	mtctr 9
.L4:
	lhau 9,-2(7)
	lhau 6,-2(8)
	mullw 9,9,6
	add 10,10,9
	bdnz .L4
	srwi 10,10,15
	sthx 10,5,11
	addi 5,5,2
	cmplw 0,5,12
	bne+ 0,.L5
.L3:
	bl lathe_clock_start
	mr 28,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 7,30
	li 6,21
	addi 5,31,1212
	mr 4,31
	addi 3,31,3636
	mtctr 29
	bctrl
	mr 3,28
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_fir,.-check_fir
	.align 2
	.type	check_peak, @function
check_peak:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 28,3
	lis 9,.LANCHOR1+2424@ha
	lis 10,0x8000
	stw 10,.LANCHOR1+2424@l(9)
	mr. 29,4
	ble- 0,.L11
	mr 8,29
	lis 9,.LANCHOR1@ha
	la 9,.LANCHOR1@l(9)
	addi 9,9,-4
	li 6,0
	lis 7,0x8000
	li 5,1
	mtctr 29
	b .L13
.L12:
	addi 8,8,-1
	bdz .L17
.L13:
	lwzu 10,4(9)
	cmpw 0,10,7
	ble- 0,.L12
	mr 7,10
	mr 6,5
	b .L12
.L17:
	andi. 6,6,0xff
	beq- 0,.L11
	lis 9,.LANCHOR1+2424@ha
	stw 7,.LANCHOR1+2424@l(9)
.L11:
	bl lathe_clock_start
	mr 30,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 4,29
	mr 3,31
	mtctr 28
	bctrl
	stw 3,3636(31)
	mr 3,30
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_peak,.-check_peak
	.align 2
	.type	check_sum, @function
check_sum:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 28,3
	lis 9,.LANCHOR1@ha
	la 9,.LANCHOR1@l(9)
	li 10,0
	stw 10,2424(9)
	mr. 30,4
	ble- 0,.L19
	mr 8,30
	lis 9,.LANCHOR1@ha
	la 9,.LANCHOR1@l(9)
	addi 9,9,-1
	mtctr 30
.L20:
	lbzu 7,1(9)
	add 10,10,7
	addi 8,8,-1
	bdnz .L20
	lis 9,.LANCHOR1+2424@ha
	stw 10,.LANCHOR1+2424@l(9)
.L19:
	bl lathe_clock_start
	mr 29,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 4,30
	mr 3,31
	mtctr 28
	bctrl
	stw 3,3636(31)
	mr 3,29
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_sum,.-check_sum
	.align 2
	.type	check_axpy, @function
check_axpy:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 29,3
	mr. 30,4
	ble- 0,.L25
	mr 6,30
	lis 7,.LANCHOR1@ha
	la 7,.LANCHOR1@l(7)
	addi 10,7,-4
	addi 11,7,1208
	addi 8,7,3632
	addi 7,7,2420
	lis 9,.LC0@ha
	lfs 11,.LC0@l(9)
	mtctr 30
.L26:
	lwzu 9,4(10)
	srwi 9,9,9
	oris 9,9,0x3f80
	stw 9,0(10)
	lwzu 9,4(11)
	srwi 9,9,9
	oris 9,9,0x3f80
	stwu 9,4(8)
	lfs 0,0(10)
	fmuls 0,0,11
	lfs 12,0(8)
	fadds 0,0,12
	stfsu 0,4(7)
	addi 6,6,-1
	bdnz .L26
.L25:
	bl lathe_clock_start
	mr 28,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 5,30
	lis 9,.LC0@ha
	lfs 1,.LC0@l(9)
	mr 4,31
	addi 3,31,3636
	mtctr 29
	bctrl
	mr 3,28
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_axpy,.-check_axpy
	.align 2
	.type	check_relu, @function
check_relu:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 28,3
	mr. 30,4
	ble- 0,.L31
	mr 7,30
	lis 8,.LANCHOR1@ha
	la 8,.LANCHOR1@l(8)
	addi 6,8,-1
	addi 8,8,2423
	mtctr 30
.L33:
	lbzu 9,1(6)
	rlwinm 10,9,25,31,31
	addic 10,10,-1
	subfe 10,10,10
	and 9,9,10
	stbu 9,1(8)
	addi 7,7,-1
	bdnz .L33
.L31:
	bl lathe_clock_start
	mr 29,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 5,30
	mr 4,31
	addi 3,31,3636
	mtctr 28
	bctrl
	mr 3,29
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_relu,.-check_relu
	.align 2
	.type	check_scale, @function
check_scale:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 28,3
	mr. 30,4
	ble- 0,.L38
	mr 8,30
	lis 10,.LANCHOR1@ha
	la 10,.LANCHOR1@l(10)
	addi 7,10,-2
	addi 10,10,2422
	mtctr 30
.L39:
	lhau 9,2(7)
	mulli 9,9,-23170
	srawi 9,9,15
	sthu 9,2(10)
	addi 8,8,-1
	bdnz .L39
.L38:
	bl lathe_clock_start
	mr 29,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 6,30
	li 5,-23170
	mr 4,31
	addi 3,31,3636
	mtctr 28
	bctrl
	mr 3,29
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_scale,.-check_scale
	.align 2
	.type	check_add, @function
check_add:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 28,3
	mr. 30,4
	ble- 0,.L44
	mr 8,30
	lis 10,.LANCHOR1@ha
	la 10,.LANCHOR1@l(10)
	addi 5,10,-4
	addi 7,10,1208
	addi 10,10,2420
	mtctr 30
.L45:
	lwzu 9,4(5)
	lwzu 11,4(7)
	add 9,9,11
	stwu 9,4(10)
	addi 8,8,-1
	bdnz .L45
.L44:
	bl lathe_clock_start
	mr 29,3
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	mr 6,30
	addi 5,31,1212
	mr 4,31
	addi 3,31,3636
	mtctr 28
	bctrl
	mr 3,29
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
	.size	check_add,.-check_add
	.align 2
	.type	print_number, @function
print_number:
	stwu 1,-16(1)
	mflr 0
	stw 0,20(1)
	stw 31,12(1)
	mr 31,3
	cmplwi 0,3,9
	bgt- 0,.L52
.L50:
	lis 9,0xcccc
	ori 9,9,0xcccd
	mulhwu 9,31,9
	srwi 3,9,3
	rlwinm 9,9,31,1,29
	add 3,9,3
	slwi 3,3,1
	subf 3,3,31
	addi 3,3,48
	rlwinm 3,3,0,0xff
	bl lathe_putchar
	lwz 0,20(1)
	mtlr 0
	lwz 31,12(1)
	addi 1,1,16
	blr
.L52:
	lis 3,0xcccc
	ori 3,3,0xcccd
	mulhwu 3,31,3
	srwi 3,3,3
	bl print_number
	b .L50
	.size	print_number,.-print_number
	.align 2
	.type	print, @function
print:
	stwu 1,-16(1)
	stw 31,12(1)
	mr 31,3
	lbz 3,0(3)
	andi. 9,3,0xff
	beq- 0,.L53
	mflr 0
	stw 0,20(1)
.L55:
	rlwinm 3,3,0,0xff
	bl lathe_putchar
	lbzu 3,1(31)
	andi. 9,3,0xff
	bne+ 0,.L55
	lwz 0,20(1)
	mtlr 0
.L53:
	lwz 31,12(1)
	addi 1,1,16
	blr
	.size	print,.-print
	.align 2
	.type	check_dot, @function
check_dot:
	stwu 1,-32(1)
	mflr 0
	stw 0,36(1)
	stw 28,16(1)
	stw 29,20(1)
	stw 30,24(1)
	stw 31,28(1)
	mr 29,3
	mr. 30,4
	beq- 0,.L61
	slwi 9,30,1
	lis 10,.LANCHOR1@ha
	la 10,.LANCHOR1@l(10)
	add 7,10,9
	addi 10,10,1212
	add 10,10,9
	li 8,0
	addi 9,9,-2
	srwi 9,9,1
	addi 9,9,1
	mtctr 9
.L60:
	lhau 9,-2(7)
	lhau 6,-2(10)
	mullw 9,9,6
	add 8,8,9
	bdnz .L60
.L59:
	lis 31,.LANCHOR1@ha
	la 31,.LANCHOR1@l(31)
	stw 8,2424(31)
	bl lathe_clock_start
	mr 28,3
	mr 5,30
	addi 4,31,1212
	mr 3,31
	mtctr 29
	bctrl
	stw 3,3636(31)
	mr 3,28
	bl lathe_clock_since
	stw 3,4848(31)
	lwz 0,36(1)
	mtlr 0
	lwz 28,16(1)
	lwz 29,20(1)
	lwz 30,24(1)
	lwz 31,28(1)
	addi 1,1,32
	blr
.L61:
	li 8,0
	b .L59
	.size	check_dot,.-check_dot
	.section	.rodata.str1.4,"aMS",@progbits,1
	.align 2
.LC3:
	.string	" WRONG hash "
	.align 2
.LC4:
	.string	" ok hash "
	.align 2
.LC5:
	.string	"FAIL\n"
	.align 2
.LC6:
	.string	"PASS\n"
	.align 2
.LC7:
	.string	" ticks "
	.align 2
.LC8:
	.string	"\n"
	.section	".text"
	.align 2
	.globl main
	.type	main, @function
main:
	stwu 1,-96(1)
	mflr 0
	stw 0,100(1)
	stw 14,24(1)
	stw 15,28(1)
	stw 16,32(1)
	stw 17,36(1)
	stw 18,40(1)
	stw 19,44(1)
	stw 20,48(1)
	stw 21,52(1)
	stw 22,56(1)
	stw 23,60(1)
	stw 24,64(1)
	stw 25,68(1)
	stw 26,72(1)
	stw 27,76(1)
	stw 28,80(1)
	stw 29,84(1)
	stw 30,88(1)
	stw 31,92(1)
	lis 20,.LANCHOR2@ha
	la 20,.LANCHOR2@l(20)
	addi 15,20,120
	li 17,0
	mr 16,20
	addi 18,20,141
	lis 23,.LANCHOR1@ha
	la 23,.LANCHOR1@l(23)
	addi 19,23,4844
	lis 9,.LC4@ha
	la 9,.LC4@l(9)
	stw 9,12(1)
	lis 9,.LC3@ha
	la 9,.LC3@l(9)
	stw 9,16(1)
	lis 9,.LC7@ha
	la 9,.LC7@l(9)
	stw 9,20(1)
	lis 14,.LC8@ha
	la 14,.LC8@l(14)
	b .L71
.L70:
	bl print
	mr 3,30
	bl print_number
	lwz 3,20(1)
	bl print
	lwz 3,4848(23)
	bl print_number
	mr 3,14
	bl print
	addic 24,24,-1
	addze 17,17
	addi 20,20,12
	cmplw 0,20,15
	beq- 0,.L80
.L71:
	addi 21,16,119
	li 30,0
	li 24,0
	stw 20,8(1)
.L66:
	addi 31,23,-4
	addi 27,23,1208
	addi 28,23,2420
	addi 29,23,3632
	mr 22,27
	mr 25,29
	mr 26,28
.L67:
	bl random_word
	stwu 3,4(31)
	bl random_word
	stwu 3,4(27)
	bl random_word
	stwu 3,4(26)
	stwu 3,4(25)
	cmplw 0,31,22
	bne+ 0,.L67
	lwz 9,4(20)
	mtctr 9
	lbzu 4,1(21)
	lwz 3,8(20)
	bctrl
	subf 9,29,19
	addi 9,9,-4
	srwi 9,9,2
	addi 9,9,1
	mtctr 9
.L68:
	lwzu 10,4(29)
	lwzu 9,4(28)
	xor 9,10,9
	or 24,24,9
	slwi 9,30,5
	subf 30,30,9
	add 30,10,30
	bdnz .L68
	cmplw 0,21,18
	bne+ 0,.L66
	lwz 9,8(1)
	lwz 3,0(9)
	bl print
	lwz 3,12(1)
	cmpwi 0,24,0
	beq- 0,.L70
	lwz 3,16(1)
	b .L70
.L80:
	cmpwi 0,17,0
	beq- 0,.L74
	lis 3,.LC5@ha
	la 3,.LC5@l(3)
.L72:
	bl print
	mr 3,17
	lwz 0,100(1)
	mtlr 0
	lwz 14,24(1)
	lwz 15,28(1)
	lwz 16,32(1)
	lwz 17,36(1)
	lwz 18,40(1)
	lwz 19,44(1)
	lwz 20,48(1)
	lwz 21,52(1)
	lwz 22,56(1)
	lwz 23,60(1)
	lwz 24,64(1)
	lwz 25,68(1)
	lwz 26,72(1)
	lwz 27,76(1)
	lwz 28,80(1)
	lwz 29,84(1)
	lwz 30,88(1)
	lwz 31,92(1)
	addi 1,1,96
	blr
.L74:
	lis 3,.LC6@ha
	la 3,.LC6@l(3)
	b .L72
	.size	main,.-main
	.section	.rodata.str1.4
	.align 2
.LC9:
	.string	"add_i32"
	.align 2
.LC10:
	.string	"scale_q15"
	.align 2
.LC11:
	.string	"relu_i8"
	.align 2
.LC12:
	.string	"axpy_f32"
	.align 2
.LC13:
	.string	"dot_q15"
	.align 2
.LC14:
	.string	"sum_u8"
	.align 2
.LC15:
	.string	"peak_i32"
	.align 2
.LC16:
	.string	"fir_q15"
	.align 2
.LC17:
	.string	"add_i32_hand"
	.align 2
.LC18:
	.string	"sum_u8_hand"
	.section	.rodata.cst4,"aM",@progbits,4
	.align 2
.LC0:
	.long	1050253722
	.section	.rodata
	.align 2
	.set	.LANCHOR2,. + 0
	.type	tests, @object
	.size	tests, 120
tests:
	.long	.LC9
	.long	check_add
	.long	add_i32
	.long	.LC10
	.long	check_scale
	.long	scale_q15
	.long	.LC11
	.long	check_relu
	.long	relu_i8
	.long	.LC12
	.long	check_axpy
	.long	axpy_f32
	.long	.LC13
	.long	check_dot
	.long	dot_q15
	.long	.LC14
	.long	check_sum
	.long	sum_u8
	.long	.LC15
	.long	check_peak
	.long	peak_i32
	.long	.LC16
	.long	check_fir
	.long	fir_q15
	.long	.LC17
	.long	check_add
	.long	add_i32_hand
	.long	.LC18
	.long	check_sum
	.long	sum_u8_hand
	.type	sizes, @object
	.size	sizes, 22
sizes:
	.string	""
	.ascii	"\001\002\003\004\005\007\b\t\017\020\021\037 !?@A\177\200\201"
	.ascii	"\372"
	.section	".data"
	.align 2
	.set	.LANCHOR0,. + 0
	.type	seed, @object
	.size	seed, 4
seed:
	.long	1
	.section	".bss"
	.align 2
	.set	.LANCHOR1,. + 0
	.type	a, @object
	.size	a, 1212
a:
	.zero	1212
	.type	b, @object
	.size	b, 1212
b:
	.zero	1212
	.type	expected, @object
	.size	expected, 1212
expected:
	.zero	1212
	.type	out, @object
	.size	out, 1212
out:
	.zero	1212
	.type	ticks, @object
	.size	ticks, 4
ticks:
	.zero	4
	.ident	"GCC: (Debian 12.2.0-13) 12.2.0"
	.gnu_attribute 4, 1
	.section	.note.GNU-stack,"",@progbits
