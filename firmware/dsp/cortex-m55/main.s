/* Made by `cargo xtask regenerate`, which runs:
   arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O1 -S main.c */
	.arch armv8.1-m.main
	.fpu fpv5-d16
	.arch_extension dsp
	.arch_extension fp
	.arch_extension fp.dp
	.arch_extension mve
	.arch_extension mve.fp
	.eabi_attribute 5, "cortex-m55"
	.eabi_attribute 28, 1
	.eabi_attribute 20, 1
	.eabi_attribute 21, 1
	.eabi_attribute 23, 3
	.eabi_attribute 24, 1
	.eabi_attribute 25, 1
	.eabi_attribute 26, 1
	.eabi_attribute 30, 1
	.eabi_attribute 34, 1
	.eabi_attribute 38, 1
	.eabi_attribute 18, 4
	.file	"main.c"
	.text
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	random_word, %function
random_word:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	@ link register save eliminated.
	ldr	r3, .L2
	ldr	r0, [r3]
	eor	r0, r0, r0, lsl #13
	eor	r0, r0, r0, lsr #17
	eor	r0, r0, r0, lsl #5
	str	r0, [r3]
	bx	lr
.L3:
	.align	2
.L2:
	.word	.LANCHOR0
	.size	random_word, .-random_word
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_fir, %function
check_fir:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, r7, r8, r9, r10, lr}
	sub	sp, sp, #8
	mov	r5, r0
	subs	r4, r1, #0
	ble	.L5
	ldr	r7, .L11
	lsl	r10, r4, #1
	movs	r6, #0
	mov	r8, r7
	addw	r9, r7, #1254
.L7:
	add	r1, r9, r6
	add	r3, r8, #2464
	movs	r2, #0
	mov	lr, #21
	dls	lr, lr
.L6:
	ldrsh	r0, [r3]
	subs	r3, r3, #2
	ldrsh	ip, [r1, #-2]!
	mla	r2, r0, ip, r2
	le	lr, .L6
	lsrs	r2, r2, #15
	strh	r2, [r7], #2	@ movhi
	adds	r6, r6, #2
	cmp	r6, r10
	bne	.L7
.L5:
	bl	lathe_clock_start
	mov	r6, r0
	ldr	r0, .L11
	str	r4, [sp]
	movs	r3, #21
	addw	r2, r0, #2424
	addw	r1, r0, #1212
	addw	r0, r0, #3636
	blx	r5
	mov	r0, r6
	bl	lathe_clock_since
	ldr	r3, .L11+4
	str	r0, [r3, #504]
	add	sp, sp, #8
	@ sp needed
	pop	{r4, r5, r6, r7, r8, r9, r10, pc}
.L12:
	.align	2
.L11:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_fir, .-check_fir
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_peak, %function
check_peak:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r3, r4, r5, r6, r7, lr}
	mov	r5, r0
	ldr	r3, .L19
	mov	r2, #-2147483648
	str	r2, [r3]
	subs	r4, r1, #0
	ble	.L14
	addw	r0, r3, #1212
	movs	r1, #0
	mov	r3, r2
	movs	r6, #1
	lsl	ip, r4, #2
	sub	ip, ip, #4
	lsr	ip, ip, #2
	add	ip, ip, r6
.L16:
	ldr	r2, [r0], #4
	cmp	r2, r3
	itee	le
	movle	lr, r3
	movgt	lr, r2
	movgt	r1, r6
	mov	r3, lr
	subs	ip, ip, #1
	bne	.L16
	cbz	r1, .L14
	ldr	r2, .L19
	str	lr, [r2]
.L14:
	bl	lathe_clock_start
	mov	r6, r0
	ldr	r7, .L19
	mov	r1, r4
	addw	r0, r7, #1212
	blx	r5
	str	r0, [r7, #3636]
	mov	r0, r6
	bl	lathe_clock_since
	ldr	r3, .L19+4
	str	r0, [r3, #504]
	pop	{r3, r4, r5, r6, r7, pc}
.L20:
	.align	2
.L19:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_peak, .-check_peak
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_sum, %function
check_sum:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r3, r4, r5, r6, r7, lr}
	mov	r6, r0
	ldr	r3, .L26
	movs	r2, #0
	str	r2, [r3]
	subs	r7, r1, #0
	ble	.L22
	addw	r2, r3, #1212
	movs	r3, #0
	dls	lr, r7
.L23:
	ldrb	ip, [r2], #1	@ zero_extendqisi2
	add	r3, r3, ip
	le	lr, .L23
	ldr	r2, .L26
	str	r3, [r2]
.L22:
	bl	lathe_clock_start
	mov	r4, r0
	ldr	r5, .L26
	mov	r1, r7
	addw	r0, r5, #1212
	blx	r6
	str	r0, [r5, #3636]
	mov	r0, r4
	bl	lathe_clock_since
	ldr	r3, .L26+4
	str	r0, [r3, #504]
	pop	{r3, r4, r5, r6, r7, pc}
.L27:
	.align	2
.L26:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_sum, .-check_sum
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_axpy, %function
check_axpy:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, lr}
	mov	r5, r0
	subs	r4, r1, #0
	ble	.L29
	ldr	r0, .L33
	addw	r2, r0, #1212
	addw	ip, r0, #2424
	addw	r1, r0, #3636
	vldr.32	s13, .L33+4
	lsl	lr, r4, #2
	sub	lr, lr, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr
.L30:
	ldr	r3, [r2]
	lsrs	r3, r3, #9
	orr	r3, r3, #1065353216
	str	r3, [r2], #4
	ldr	r3, [ip], #4
	lsrs	r3, r3, #9
	orr	r3, r3, #1065353216
	str	r3, [r1]
	vldr.32	s15, [r2, #-4]
	vmul.f32	s15, s15, s13
	vldmia.32	r1!, {s14}
	vadd.f32	s15, s15, s14
	vstmia.32	r0!, {s15}
	le	lr, .L30
.L29:
	bl	lathe_clock_start
	mov	r6, r0
	ldr	r0, .L33
	mov	r2, r4
	vldr.32	s0, .L33+4
	addw	r1, r0, #1212
	addw	r0, r0, #3636
	blx	r5
	mov	r0, r6
	bl	lathe_clock_since
	ldr	r3, .L33+8
	str	r0, [r3, #504]
	pop	{r4, r5, r6, pc}
.L34:
	.align	2
.L33:
	.word	.LANCHOR1
	.word	1050253722
	.word	.LANCHOR2
	.size	check_axpy, .-check_axpy
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_relu, %function
check_relu:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, lr}
	mov	r6, r0
	subs	r4, r1, #0
	ble	.L36
	ldr	r3, .L40
	addw	r2, r3, #1212
	mov	ip, r3
	dls	lr, r4
.L37:
	ldrsb	r3, [r2], #1
	bic	r3, r3, r3, asr #31
	strb	r3, [ip], #1
	le	lr, .L37
.L36:
	bl	lathe_clock_start
	mov	r5, r0
	ldr	r0, .L40
	mov	r2, r4
	addw	r1, r0, #1212
	addw	r0, r0, #3636
	blx	r6
	mov	r0, r5
	bl	lathe_clock_since
	ldr	r3, .L40+4
	str	r0, [r3, #504]
	pop	{r4, r5, r6, pc}
.L41:
	.align	2
.L40:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_relu, .-check_relu
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_scale, %function
check_scale:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, lr}
	mov	r5, r0
	subs	r4, r1, #0
	ble	.L43
	ldr	r2, .L47
	addw	r3, r2, #1212
	mov	ip, r2
	ldr	r1, .L47+4
	lsl	lr, r4, #1
	sub	lr, lr, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	dls	lr, lr
.L44:
	ldrsh	r2, [r3], #2
	mul	r2, r1, r2
	asrs	r2, r2, #15
	strh	r2, [ip], #2	@ movhi
	le	lr, .L44
.L43:
	bl	lathe_clock_start
	mov	r6, r0
	ldr	r0, .L47
	mov	r3, r4
	ldr	r2, .L47+4
	addw	r1, r0, #1212
	addw	r0, r0, #3636
	blx	r5
	mov	r0, r6
	bl	lathe_clock_since
	ldr	r3, .L47+8
	str	r0, [r3, #504]
	pop	{r4, r5, r6, pc}
.L48:
	.align	2
.L47:
	.word	.LANCHOR1
	.word	-23170
	.word	.LANCHOR2
	.size	check_scale, .-check_scale
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_add, %function
check_add:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, lr}
	mov	r5, r0
	subs	r4, r1, #0
	ble	.L50
	ldr	r2, .L54
	addw	r1, r2, #1212
	addw	r3, r2, #2424
	mov	ip, r2
	lsl	lr, r4, #2
	sub	lr, lr, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr
.L51:
	ldr	r2, [r1], #4
	ldr	r0, [r3], #4
	add	r2, r2, r0
	str	r2, [ip], #4
	le	lr, .L51
.L50:
	bl	lathe_clock_start
	mov	r6, r0
	ldr	r0, .L54
	mov	r3, r4
	addw	r2, r0, #2424
	addw	r1, r0, #1212
	addw	r0, r0, #3636
	blx	r5
	mov	r0, r6
	bl	lathe_clock_since
	ldr	r3, .L54+4
	str	r0, [r3, #504]
	pop	{r4, r5, r6, pc}
.L55:
	.align	2
.L54:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_add, .-check_add
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	print_number, %function
print_number:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, lr}
	mov	r4, r0
	cmp	r0, #9
	bhi	.L59
.L57:
	ldr	r3, .L60
	umull	r2, r3, r3, r4
	lsrs	r3, r3, #3
	add	r3, r3, r3, lsl #2
	sub	r0, r4, r3, lsl #1
	adds	r0, r0, #48
	uxtb	r0, r0
	bl	lathe_putchar
	pop	{r4, pc}
.L59:
	ldr	r0, .L60
	umull	r3, r0, r0, r4
	lsrs	r0, r0, #3
	bl	print_number
	b	.L57
.L61:
	.align	2
.L60:
	.word	-858993459
	.size	print_number, .-print_number
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	print, %function
print:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, lr}
	mov	r4, r0
	ldrb	r0, [r0]	@ zero_extendqisi2
	cbz	r0, .L62
.L64:
	bl	lathe_putchar
	ldrb	r0, [r4, #1]!	@ zero_extendqisi2
	cmp	r0, #0
	bne	.L64
.L62:
	pop	{r4, pc}
	.size	print, .-print
	.align	1
	.syntax unified
	.thumb
	.thumb_func
	.type	check_dot, %function
check_dot:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r3, r4, r5, r6, r7, lr}
	mov	r5, r0
	mov	r4, r1
	cbz	r1, .L70
	ldr	r3, .L73
	addw	r2, r3, #1212
	add	r2, r2, r1, lsl #1
	addw	r3, r3, #2424
	add	r3, r3, r1, lsl #1
	movs	r1, #0
	lsl	lr, r4, #1
	sub	lr, lr, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	dls	lr, lr
.L69:
	ldrsh	r0, [r2, #-2]!
	ldrsh	ip, [r3, #-2]!
	mla	r1, ip, r0, r1
	le	lr, .L69
.L68:
	ldr	r6, .L73
	str	r1, [r6]
	bl	lathe_clock_start
	mov	r7, r0
	mov	r2, r4
	addw	r1, r6, #2424
	addw	r0, r6, #1212
	blx	r5
	str	r0, [r6, #3636]
	mov	r0, r7
	bl	lathe_clock_since
	ldr	r3, .L73+4
	str	r0, [r3, #504]
	pop	{r3, r4, r5, r6, r7, pc}
.L70:
	movs	r1, #0
	b	.L68
.L74:
	.align	2
.L73:
	.word	.LANCHOR1
	.word	.LANCHOR2
	.size	check_dot, .-check_dot
	.section	.rodata.str1.4,"aMS",%progbits,1
	.align	2
.LC0:
	.ascii	" WRONG hash \000"
	.align	2
.LC1:
	.ascii	" ok hash \000"
	.align	2
.LC2:
	.ascii	"FAIL\012\000"
	.align	2
.LC3:
	.ascii	"PASS\012\000"
	.align	2
.LC4:
	.ascii	" ticks \000"
	.align	2
.LC5:
	.ascii	"\012\000"
	.text
	.align	1
	.global	main
	.syntax unified
	.thumb
	.thumb_func
	.type	main, %function
main:
	@ args = 0, pretend = 0, frame = 24
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, r7, r8, r9, r10, fp, lr}
	sub	sp, sp, #28
	ldr	r3, .L89
	str	r3, [sp, #8]
	movs	r6, #0
	ldr	r3, .L89+4
	add	r3, r3, #4832
	adds	r3, r3, #12
	str	r3, [sp, #12]
.L81:
	ldr	r3, .L89
	adds	r3, r3, #179
	str	r3, [sp, #4]
	movs	r4, #0
	mov	fp, r4
	ldr	r5, [sp, #8]
	str	r5, [sp, #16]
	str	r6, [sp, #20]
.L76:
	ldr	r3, .L89+4
	add	r5, r3, #1208
	addw	r10, r3, #2420
	subs	r7, r3, #4
	add	r6, r3, #3632
	mov	r9, r6
	mov	r8, r7
.L77:
	bl	random_word
	str	r0, [r5, #4]!
	bl	random_word
	str	r0, [r10, #4]!
	bl	random_word
	str	r0, [r8, #4]!
	str	r0, [r9, #4]!
	ldr	r3, .L89+8
	cmp	r5, r3
	bne	.L77
	ldr	r2, [sp, #8]
	ldr	r3, [r2, #4]
	ldr	r0, [sp, #4]
	ldrb	r1, [r0, #1]!	@ zero_extendqisi2
	str	r0, [sp, #4]
	ldr	r0, [r2, #8]
	blx	r3
	ldr	r3, [sp, #12]
	sub	lr, r3, r6
	sub	lr, lr, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr
.L78:
	ldr	r2, [r6, #4]!
	ldr	r3, [r7, #4]!
	eors	r3, r3, r2
	orr	fp, fp, r3
	rsb	r4, r4, r4, lsl #5
	add	r4, r4, r2
	le	lr, .L78
	ldr	r3, [sp, #4]
	ldr	r2, .L89+12
	cmp	r3, r2
	bne	.L76
	ldr	r5, [sp, #16]
	ldr	r6, [sp, #20]
	ldr	r0, [r5]
	bl	print
	cmp	fp, #0
	ldr	r0, .L89+16
	ldr	r3, .L89+20
	it	ne
	movne	r0, r3
	bl	print
	mov	r0, r4
	bl	print_number
	ldr	r0, .L89+24
	bl	print
	ldr	r3, .L89+28
	ldr	r0, [r3, #504]
	bl	print_number
	ldr	r0, .L89+32
	bl	print
	cmp	fp, #0
	cinc	r6, r6, ne
	ldr	r3, [sp, #8]
	adds	r3, r3, #12
	str	r3, [sp, #8]
	ldr	r2, .L89+36
	cmp	r3, r2
	bne	.L81
	cmp	r6, #0
	ldr	r0, .L89+40
	ldr	r3, .L89+44
	it	ne
	movne	r0, r3
	bl	print
	mov	r0, r6
	add	sp, sp, #28
	@ sp needed
	pop	{r4, r5, r6, r7, r8, r9, r10, fp, pc}
.L90:
	.align	2
.L89:
	.word	.LANCHOR3
	.word	.LANCHOR1
	.word	.LANCHOR1+2420
	.word	.LANCHOR3+201
	.word	.LC1
	.word	.LC0
	.word	.LC4
	.word	.LANCHOR2
	.word	.LC5
	.word	.LANCHOR3+180
	.word	.LC3
	.word	.LC2
	.size	main, .-main
	.section	.rodata.str1.4
	.align	2
.LC6:
	.ascii	"add_i32\000"
	.align	2
.LC7:
	.ascii	"scale_q15\000"
	.align	2
.LC8:
	.ascii	"relu_i8\000"
	.align	2
.LC9:
	.ascii	"axpy_f32\000"
	.align	2
.LC10:
	.ascii	"dot_q15\000"
	.align	2
.LC11:
	.ascii	"sum_u8\000"
	.align	2
.LC12:
	.ascii	"peak_i32\000"
	.align	2
.LC13:
	.ascii	"fir_q15\000"
	.align	2
.LC14:
	.ascii	"add_i32_helium\000"
	.align	2
.LC15:
	.ascii	"relu_i8_helium\000"
	.align	2
.LC16:
	.ascii	"axpy_f32_helium\000"
	.align	2
.LC17:
	.ascii	"dot_q15_helium\000"
	.align	2
.LC18:
	.ascii	"fir_q15_helium\000"
	.align	2
.LC19:
	.ascii	"add_i32_hand\000"
	.align	2
.LC20:
	.ascii	"sum_u8_hand\000"
	.section	.rodata
	.align	2
	.set	.LANCHOR3,. + 0
	.type	tests, %object
	.size	tests, 180
tests:
	.word	.LC6
	.word	check_add
	.word	add_i32
	.word	.LC7
	.word	check_scale
	.word	scale_q15
	.word	.LC8
	.word	check_relu
	.word	relu_i8
	.word	.LC9
	.word	check_axpy
	.word	axpy_f32
	.word	.LC10
	.word	check_dot
	.word	dot_q15
	.word	.LC11
	.word	check_sum
	.word	sum_u8
	.word	.LC12
	.word	check_peak
	.word	peak_i32
	.word	.LC13
	.word	check_fir
	.word	fir_q15
	.word	.LC14
	.word	check_add
	.word	add_i32_helium
	.word	.LC15
	.word	check_relu
	.word	relu_i8_helium
	.word	.LC16
	.word	check_axpy
	.word	axpy_f32_helium
	.word	.LC17
	.word	check_dot
	.word	dot_q15_helium
	.word	.LC18
	.word	check_fir
	.word	fir_q15_helium
	.word	.LC19
	.word	check_add
	.word	add_i32_hand
	.word	.LC20
	.word	check_sum
	.word	sum_u8_hand
	.type	sizes, %object
	.size	sizes, 22
sizes:
	.ascii	"\000\001\002\003\004\005\007\010\011\017\020\021\037"
	.ascii	" !?@A\177\200\201\372"
	.data
	.align	2
	.set	.LANCHOR0,. + 0
	.type	seed, %object
	.size	seed, 4
seed:
	.word	1
	.bss
	.align	2
	.set	.LANCHOR1,. + 0
	.set	.LANCHOR2,. + 4344
	.type	expected, %object
	.size	expected, 1212
expected:
	.space	1212
	.type	a, %object
	.size	a, 1212
a:
	.space	1212
	.type	b, %object
	.size	b, 1212
b:
	.space	1212
	.type	out, %object
	.size	out, 1212
out:
	.space	1212
	.type	ticks, %object
	.size	ticks, 4
ticks:
	.space	4
	.ident	"GCC: (15:12.2.rel1-1) 12.2.1 20221205"
