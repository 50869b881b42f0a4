/* Made by `cargo xtask regenerate`, which runs through the shims:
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
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, lr}	@ lathe-fact: ordinary
	subs	r4, r3, #0
	ble	.L1		@ lathe-fact: taken=11
	add	lr, r4, #-1
	lsr	lr, lr, #2
	subs	r3, r4, #4
	add	lr, lr, #1
.L3:
	vctp.32 r4	@ lathe-fact: ordinary
	vmrs	ip, P0	@ movhi
	sxth	ip, ip
	vmsr	 P0, ip	@ movhi
	vmov	q3, q0
	vpst	@ lathe-fact: ordinary align=4
	vldrwt.32	q2, [r1], #16	@ lathe-fact: ordinary align=4
	vpst	@ lathe-fact: ordinary align=4
	vldrwt.32	q1, [r2], #16	@ lathe-fact: ordinary align=4
	vpst	@ lathe-fact: ordinary
	vaddt.i32	q3, q2, q1	@ lathe-fact: ordinary
	subs	lr, lr, #1
	mov	r4, r3
	vpst	@ lathe-fact: ordinary align=4
	vstrwt.32	q3, [r0], #16	@ lathe-fact: ordinary align=4
	sub	r3, r3, #4
	bne	.L3		@ lathe-fact: taken=89
.L1:
	pop	{r4, pc}	@ lathe-fact: reads r4 r14
	.size	add_i32_helium, .-add_i32_helium
	.align	1
	.p2align 2,,3
	.global	relu_i8_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	relu_i8_helium, %function
relu_i8_helium:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L12		@ lathe-fact: taken=11
	movs	r3, #0
	vdup.8   q1, r3	@ lathe-fact: ordinary
	add	ip, r2, #-1
	lsr	ip, ip, #4
	push	{r4, r5, lr}	@ lathe-fact: ordinary
	add	ip, ip, #1
	sub	lr, r2, #16
	adds	r5, r0, r2
	adds	r4, r1, r2
.L9:
	vctp.8 r2	@ lathe-fact: ordinary
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	subs	r0, r4, r2
	vpst	@ lathe-fact: ordinary
	vldrbt.8	q2, [r0]	@ lathe-fact: ordinary
	vmov	q3, q0
	vpst	@ lathe-fact: ordinary
	vmaxt.s8	q3, q2, q1	@ lathe-fact: ordinary
	subs	r1, r5, r2
	subs	ip, ip, #1
	mov	r2, lr
	vpst	@ lathe-fact: ordinary
	vstrbt.8	q3, [r1]	@ lathe-fact: ordinary
	sub	lr, lr, #16
	bne	.L9		@ lathe-fact: taken=89
	pop	{r4, r5, pc}	@ lathe-fact: reads r4 r5 r14
.L12:
	bx	lr	@ lathe-fact: reads r4 r5 r14
	.size	relu_i8_helium, .-relu_i8_helium
	.align	1
	.p2align 2,,3
	.global	axpy_f32_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	axpy_f32_helium, %function
axpy_f32_helium:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L20		@ lathe-fact: taken=11
	push	{r4, lr}	@ lathe-fact: ordinary
	vmov	r4, s0
	add	ip, r2, #-1
	lsr	ip, ip, #2
	sub	lr, r2, #4
	add	ip, ip, #1
.L17:
	vctp.32 r2	@ lathe-fact: ordinary
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	vmov	q0, q3
	vpst	@ lathe-fact: ordinary align=4
	vldrwt.32	q2, [r1], #16	@ lathe-fact: ordinary align=4
	vpst	@ lathe-fact: ordinary align=4
	vldrwt.32	q1, [r0]	@ lathe-fact: ordinary align=4
	vpst	@ lathe-fact: ordinary
	vmult.f32	q0, q2, r4	@ lathe-fact: ordinary
	vmov	q2, q3
	vpst	@ lathe-fact: ordinary
	vaddt.f32	q2, q1, q0	@ lathe-fact: ordinary
	subs	ip, ip, #1
	mov	r2, lr
	vpst	@ lathe-fact: ordinary align=4
	vstrwt.32	q2, [r0], #16	@ lathe-fact: ordinary align=4
	sub	lr, lr, #4
	bne	.L17		@ lathe-fact: taken=89
	pop	{r4, pc}	@ lathe-fact: reads r4 r14
.L20:
	bx	lr	@ lathe-fact: reads r4 r14
	.size	axpy_f32_helium, .-axpy_f32_helium
	.align	1
	.p2align 2,,3
	.global	dot_q15_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	dot_q15_helium, %function
dot_q15_helium:
	@ lathe-fact: function
	@ args = 0, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	cmp	r2, #0
	ble	.L26		@ lathe-fact: taken=11
	push	{r4, lr}	@ lathe-fact: ordinary
	mov	r4, r0
	movs	r0, #0
	add	ip, r2, #-1
	lsr	ip, ip, #3
	sub	lr, r2, #8
	add	ip, ip, #1
.L25:
	vctp.16 r2	@ lathe-fact: ordinary
	vmrs	r3, P0	@ movhi
	sxth	r3, r3
	vmsr	 P0, r3	@ movhi
	vpst	@ lathe-fact: ordinary align=2
	vldrht.16	q3, [r4], #16	@ lathe-fact: ordinary align=2
	vpst	@ lathe-fact: ordinary align=2
	vldrht.16	q2, [r1], #16	@ lathe-fact: ordinary align=2
	subs	ip, ip, #1
	mov	r2, lr
	vpst	@ lathe-fact: ordinary
	vmladavat.s16	r0, q3, q2	@ lathe-fact: ordinary
	sub	lr, lr, #8
	bne	.L25		@ lathe-fact: taken=89
	pop	{r4, pc}	@ lathe-fact: reads r0 r4 r14
.L26:
	movs	r0, #0
	bx	lr	@ lathe-fact: reads r0 r4 r14
	.size	dot_q15_helium, .-dot_q15_helium
	.align	1
	.p2align 2,,3
	.global	fir_q15_helium
	.syntax unified
	.thumb
	.thumb_func
	.type	fir_q15_helium, %function
fir_q15_helium:
	@ lathe-fact: function
	@ args = 4, pretend = 0, frame = 0
	@ frame_needed = 0, uses_anonymous_args = 0
	push	{r4, r5, r6, r7, r8, r9, lr}	@ lathe-fact: ordinary
	ldr	r7, [sp, #28]	@ lathe-fact: ordinary align=8
	cmp	r7, #0
	ble	.L32		@ lathe-fact: taken=11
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
	ble	.L38		@ lathe-fact: taken=11
	sub	lr, r6, r8
	sub	lr, lr, #8
	lsr	lr, lr, #3
	add	lr, lr, #1
	mov	r0, r6
	mov	r2, r9
	mov	ip, #0
	dls	lr, lr	@ lathe-fact: ordinary
.L35:
	vctp.16 r0	@ lathe-fact: ordinary
	vmrs	r1, P0	@ movhi
	sxth	r1, r1
	vmsr	 P0, r1	@ movhi
	vpst	@ lathe-fact: ordinary align=2
	vldrht.16	q3, [r3], #16	@ lathe-fact: ordinary align=2
	vpst	@ lathe-fact: ordinary align=2
	vldrht.16	q2, [r2], #16	@ lathe-fact: ordinary align=2
	subs	r0, r0, #8
	vpst	@ lathe-fact: ordinary
	vmladavat.s16	ip, q3, q2	@ lathe-fact: ordinary
	le	lr, .L35	@ lathe-fact: taken=89
	sbfx	ip, ip, #15, #16
.L34:
	strh	ip, [r4, #2]!	@ movhi	@ lathe-fact: ordinary align=2
	cmp	r4, r7
	add	r5, r5, #2
	bne	.L36		@ lathe-fact: taken=89
.L32:
	pop	{r4, r5, r6, r7, r8, r9, pc}	@ lathe-fact: reads r4 r5 r6 r7 r8 r9 r14
.L38:
	mov	ip, #0
	b	.L34	
	.size	fir_q15_helium, .-fir_q15_helium
	.ident	"GCC: (15:12.2.rel1-1) 12.2.1 20221205"
	@ lathe-fact: flags -mcpu=cortex-m55 -mfloat-abi=hard -mthumb -mlibarch=armv8.1-m.main+fp.dp+mve.fp -march=armv8.1-m.main+fp.dp+mve.fp
