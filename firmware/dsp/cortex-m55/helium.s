/* Made by `cargo xtask regenerate`, which runs:
   arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O2 -S helium.c */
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
	.file	"helium.c"
	.text
	.align	1
	.p2align 2,,3
	.global	add_i32_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	add_i32_helium, %function
add_i32_helium:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, lr}
	subs	r4, r3, #0
	ble	.L1
	add	lr, r4, #-1
	lsr	lr, lr, #2
	subs	r3, r4, #4
	add	lr, lr, #1
.L3:
	vctp.32 r4
	vmrs	ip, P0	@ movhi
	sxth	ip, ip
	vmsr	 P0, ip	@ movhi
	vmov	q3, q0
	vpst
	vldrwt.32	q2, [r1], #16
	vpst
	vldrwt.32	q1, [r2], #16
	vpst
	vaddt.i32	q3, q2, q1
	subs	lr, lr, #1
	mov	r4, r3
	vpst
	vstrwt.32	q3, [r0], #16
	sub	r3, r3, #4
	bne	.L3
.L1:
	pop	{r4, pc}
	.size	add_i32_helium, .-add_i32_helium
	.align	1
	.p2align 2,,3
	.global	relu_i8_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	relu_i8_helium, %function
relu_i8_helium:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L12
	movs	r3, #0
	vdup.8   q1, r3
	add	ip, r2, #-1
	lsr	ip, ip, #4
	push	{r4, r5, lr}
	add	ip, ip, #1
	sub	lr, r2, #16
	adds	r5, r0, r2
	adds	r4, r1, r2
.L9:
	vctp.8 r2
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	subs	r0, r4, r2
	vpst
	vldrbt.8	q2, [r0]
	vmov	q3, q0
	vpst
	vmaxt.s8	q3, q2, q1
	subs	r1, r5, r2
	subs	ip, ip, #1
	mov	r2, lr
	vpst
	vstrbt.8	q3, [r1]
	sub	lr, lr, #16
	bne	.L9
	pop	{r4, r5, pc}
.L12:
	bx	lr
	.size	relu_i8_helium, .-relu_i8_helium
	.align	1
	.p2align 2,,3
	.global	axpy_f32_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	axpy_f32_helium, %function
axpy_f32_helium:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L20
	push	{r4, lr}
	vmov	r4, s0
	add	ip, r2, #-1
	lsr	ip, ip, #2
	sub	lr, r2, #4
	add	ip, ip, #1
.L17:
	vctp.32 r2
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	vmov	q0, q3
	vpst
	vldrwt.32	q2, [r1], #16
	vpst
	vldrwt.32	q1, [r0]
	vpst
	vmult.f32	q0, q2, r4
	vmov	q2, q3
	vpst
	vaddt.f32	q2, q1, q0
	subs	ip, ip, #1
	mov	r2, lr
	vpst
	vstrwt.32	q2, [r0], #16
	sub	lr, lr, #4
	bne	.L17
	pop	{r4, pc}
.L20:
	bx	lr
	.size	axpy_f32_helium, .-axpy_f32_helium
	.align	1
	.p2align 2,,3
	.global	dot_q15_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	dot_q15_helium, %function
dot_q15_helium:
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L26
	push	{r4, lr}
	mov	r4, r0
	movs	r0, #0
	add	ip, r2, #-1
	lsr	ip, ip, #3
	sub	lr, r2, #8
	add	ip, ip, #1
.L25:
	vctp.16 r2
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	vpst
	vldrht.16	q3, [r4], #16
	vpst
	vldrht.16	q2, [r1], #16
	subs	ip, ip, #1
	mov	r2, lr
	vpst
	vmladavat.s16	r0, q3, q2
	sub	lr, lr, #8
	bne	.L25
	pop	{r4, pc}
.L26:
	movs	r0, #0
	bx	lr
	.size	dot_q15_helium, .-dot_q15_helium
	.align	1
	.p2align 2,,3
	.global	fir_q15_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	fir_q15_helium, %function
fir_q15_helium:
	@ args = 4, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, r7, r8, r9, lr}
	ldr	r7, [sp, #28]
	cmp	r7, #0
	ble	.L32
	mov	r9, r2
	mov	r5, r1
	sub	r8, r3, #8
	mov	r6, r3
	subs	r3, r3, #1
	subs	r4, r0, #2
	bic	r3, r3, #7
	add	r7, r4, r7, lsl #1
	sub	r8, r8, r3
.L36:
	cmp	r6, #0
	mov	r3, r5
	ble	.L38
	sub	lr, r6, r8
	sub	lr, lr, #8
	lsr	lr, lr, #3
	add	lr, lr, #1
	mov	r0, r6
	mov	r2, r9
	mov	ip, #0
	dls	lr, lr
.L35:
	vctp.16 r0
	vmrs	r1, P0	@ movhi
	sxth	r1, r1
	vmsr	 P0, r1	@ movhi
	vpst
	vldrht.16	q3, [r3], #16
	vpst
	vldrht.16	q2, [r2], #16
	subs	r0, r0, #8
	vpst
	vmladavat.s16	ip, q3, q2
	le	lr, .L35
	sbfx	ip, ip, #15, #16
.L34:
	strh	ip, [r4, #2]!	@ movhi
	cmp	r4, r7
	add	r5, r5, #2
	bne	.L36
.L32:
	pop	{r4, r5, r6, r7, r8, r9, pc}
.L38:
	mov	ip, #0
	b	.L34
	.size	fir_q15_helium, .-fir_q15_helium
	.ident	"GCC: (15:12.2.rel1-1) 12.2.1 20221205"
