/* Made by `cargo xtask regenerate`, which runs through the shims:
   arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O2 -S scalar.c */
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
	.eabi_attribute 30, 2
	.eabi_attribute 34, 1
	.eabi_attribute 38, 1
	.eabi_attribute 18, 4
	.file	"scalar.c"
	.text
	.align	1
	.p2align 2,,3
	.global	add_i32
	.syntax unified
	.thumb
	.thumb_func
	.type	add_i32, %function
add_i32:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r3, #0
	ble	.L6		@ lathe-fact: taken=11
	lsls	r3, r3, #2
	push	{r4, lr}	@ lathe-fact: ordinary
	sub	lr, r3, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	subs	r1, r1, #4
	subs	r2, r2, #4
	subs	r0, r0, #4
.L3:
	ldr	r3, [r1, #4]!	@ lathe-fact: ordinary align=4
	ldr	r4, [r2, #4]!	@ lathe-fact: ordinary align=4
	add	r3, r3, r4
	str	r3, [r0, #4]!	@ lathe-fact: ordinary align=4
	le	lr, .L3	@ lathe-fact: taken=89
	pop	{r4, pc}	@ lathe-fact: reads r4 r14
.L6:
	bx	lr	@ lathe-fact: reads r4 r14
	.size	add_i32, .-add_i32
	.align	1
	.p2align 2,,3
	.global	scale_q15
	.syntax unified
	.thumb
	.thumb_func
	.type	scale_q15, %function
scale_q15:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r3, #0
	ble	.L16		@ lathe-fact: taken=11
	lsls	r3, r3, #1
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r3, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	subs	r1, r1, #2
	subs	r0, r0, #2
.L12:
	ldrh	r3, [r1, #2]!	@ lathe-fact: ordinary align=2
	smulbb	r3, r3, r2
	asrs	r3, r3, #15
	strh	r3, [r0, #2]!	@ movhi	@ lathe-fact: ordinary align=2
	le	lr, .L12	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r14
.L16:
	bx	lr	@ lathe-fact: reads r14
	.size	scale_q15, .-scale_q15
	.align	1
	.p2align 2,,3
	.global	relu_i8
	.syntax unified
	.thumb
	.thumb_func
	.type	relu_i8, %function
relu_i8:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L24		@ lathe-fact: taken=11
	push	{lr}	@ lathe-fact: ordinary
	dls	lr, r2	@ lathe-fact: ordinary
	subs	r1, r1, #1
	subs	r0, r0, #1
.L21:
	ldrsb	r3, [r1, #1]!	@ lathe-fact: ordinary
	bic	r3, r3, r3, asr #31
	strb	r3, [r0, #1]!	@ lathe-fact: ordinary
	le	lr, .L21	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r14
.L24:
	bx	lr	@ lathe-fact: reads r14
	.size	relu_i8, .-relu_i8
	.align	1
	.p2align 2,,3
	.global	axpy_f32
	.syntax unified
	.thumb
	.thumb_func
	.type	axpy_f32, %function
axpy_f32:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L32		@ lathe-fact: taken=11
	lsls	r2, r2, #2
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r2, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
.L29:
	vldmia.32	r1!, {s15}	@ lathe-fact: ordinary align=4
	vldr.32	s14, [r0]	@ lathe-fact: ordinary align=4
	vmul.f32	s15, s15, s0
	vadd.f32	s15, s15, s14
	vstmia.32	r0!, {s15}	@ lathe-fact: ordinary align=4
	le	lr, .L29	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r14
.L32:
	bx	lr	@ lathe-fact: reads r14
	.size	axpy_f32, .-axpy_f32
	.align	1
	.p2align 2,,3
	.global	dot_q15
	.syntax unified
	.thumb
	.thumb_func
	.type	dot_q15, %function
dot_q15:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L38		@ lathe-fact: taken=11
	lsls	r2, r2, #1
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r2, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	movs	r2, #0
	dls	lr, lr	@ lathe-fact: ordinary
	subs	r3, r0, #2
	subs	r1, r1, #2
.L37:
	ldrh	ip, [r3, #2]!	@ lathe-fact: ordinary align=2
	ldrh	r0, [r1, #2]!	@ lathe-fact: ordinary align=2
	smlabb	r2, ip, r0, r2
	le	lr, .L37	@ lathe-fact: taken=89
	mov	r0, r2
	ldr	pc, [sp], #4	@ lathe-fact: reads r0 r14
.L38:
	movs	r0, #0
	bx	lr	@ lathe-fact: reads r0 r14
	.size	dot_q15, .-dot_q15
	.align	1
	.p2align 2,,3
	.global	sum_u8
	.syntax unified
	.thumb
	.thumb_func
	.type	sum_u8, %function
sum_u8:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r1, #0
	ble	.L47		@ lathe-fact: taken=11
	mov	r3, r0
	push	{lr}	@ lathe-fact: ordinary
	movs	r0, #0
	dls	lr, r1	@ lathe-fact: ordinary
	subs	r3, r3, #1
.L46:
	ldrb	r2, [r3, #1]!	@ zero_extendqisi2	@ lathe-fact: ordinary
	add	r0, r0, r2
	le	lr, .L46	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r0 r14
.L47:
	movs	r0, #0
	bx	lr	@ lathe-fact: reads r0 r14
	.size	sum_u8, .-sum_u8
	.align	1
	.p2align 2,,3
	.global	peak_i32
	.syntax unified
	.thumb
	.thumb_func
	.type	peak_i32, %function
peak_i32:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r1, #0
	ble	.L56		@ lathe-fact: taken=11
	lsls	r1, r1, #2
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r1, #4
	lsr	lr, lr, #2
	mov	r3, r0
	add	lr, lr, #1
	mov	r0, #-2147483648
	dls	lr, lr	@ lathe-fact: ordinary
	subs	r3, r3, #4
.L55:
	ldr	r2, [r3, #4]!	@ lathe-fact: ordinary align=4
	cmp	r0, r2
	it	lt
	movlt	r0, r2
	le	lr, .L55	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r0 r14
.L56:
	mov	r0, #-2147483648
	bx	lr	@ lathe-fact: reads r0 r14
	.size	peak_i32, .-peak_i32
	.align	1
	.p2align 2,,3
	.global	fir_q15
	.syntax unified
	.thumb
	.thumb_func
	.type	fir_q15, %function
fir_q15:
	@ lathe-fact: function
	@ args = 4, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, r7, r8, r9, lr}	@ lathe-fact: ordinary
	ldr	r8, [sp, #28]	@ lathe-fact: ordinary align=8
	cmp	r8, #0
	ble	.L62		@ lathe-fact: taken=11
	mov	r7, r3
	subs	r4, r0, #2
	subs	r6, r2, #2
	subs	r5, r1, #2
	add	r8, r4, r8, lsl #1
	add	r9, r6, r3, lsl #1
.L64:
	cmp	r7, #0
	it	le
	movle	r2, #0
	ble	.L67		@ lathe-fact: taken=11
	sub	lr, r9, r6
	sub	lr, lr, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	mov	r0, r6
	mov	r1, r5
	movs	r2, #0
	dls	lr, lr	@ lathe-fact: ordinary
.L65:
	ldrh	r3, [r1, #2]!	@ lathe-fact: ordinary align=2
	ldrh	ip, [r0, #2]!	@ lathe-fact: ordinary align=2
	smlabb	r2, r3, ip, r2
	le	lr, .L65	@ lathe-fact: taken=89
	sbfx	r2, r2, #15, #16
.L67:
	strh	r2, [r4, #2]!	@ movhi	@ lathe-fact: ordinary align=2
	cmp	r8, r4
	add	r5, r5, #2
	bne	.L64		@ lathe-fact: taken=89
.L62:
	pop	{r4, r5, r6, r7, r8, r9, pc}	@ lathe-fact: reads r4 r5 r6 r7 r8 r9 r14
	.size	fir_q15, .-fir_q15
	.ident	"GCC: (15:12.2.rel1-1) 12.2.1 20221205"
	@ lathe-fact: flags -mcpu=cortex-m55 -mfloat-abi=hard -mthumb -mlibarch=armv8.1-m.main+fp.dp+mve.fp -march=armv8.1-m.main+fp.dp+mve.fp
