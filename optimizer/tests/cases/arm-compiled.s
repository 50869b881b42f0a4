@ cortex-m55 -O2
	.syntax unified
	.thumb
	.text

	.type mix, %function
mix:
	@ lathe-fact: function
	add	r0, r0, r0, lsl #1
	add	r0, r0, r1
	asrs	r0, r0, #2
	bx	lr	@ lathe-fact: reads r0 r14
	.size mix, . - mix

@ A small private function is inlined, if the loop is then vectorized.
@ expect calls_leaf: calls inlined, vectorized
	.global calls_leaf
	.type calls_leaf, %function
calls_leaf:
	@ lathe-fact: function
	push	{r3, r4, r5, lr}	@ lathe-fact: ordinary
	subs	r5, r3, #0
	ble	.L3		@ lathe-fact: taken=11
	subs	r3, r1, #4
	subs	r4, r2, #4
	add	r5, r3, r5, lsl #2
	subs	r2, r0, #4
.L5:
	ldr	r0, [r3, #4]!	@ lathe-fact: ordinary align=4 restrict=0
	ldr	r1, [r4, #4]!	@ lathe-fact: ordinary align=4 restrict=0
	bl	mix		@ lathe-fact: reads r0 r1
	cmp	r3, r5
	str	r0, [r2, #4]!	@ lathe-fact: ordinary align=4 restrict=1
	bne	.L5		@ lathe-fact: taken=89
.L3:
	pop	{r3, r4, r5, pc}	@ lathe-fact: reads r4 r5 r14
	.size calls_leaf, . - calls_leaf

@ expect calls_in_vain: left alone: it makes a call
	.global calls_in_vain
	.type calls_in_vain, %function
calls_in_vain:
	@ lathe-fact: function
	cmp	r1, #1
	ble	.L13		@ lathe-fact: taken=11
	mov	r2, r1
	push	{r3, lr}	@ lathe-fact: ordinary
	movs	r1, #1
	mov	r3, r0
.L10:
	ldr	r0, [r3]	@ lathe-fact: ordinary align=4
	bl	mix		@ lathe-fact: reads r0 r1
	adds	r1, r1, #1
	cmp	r2, r1
	str	r0, [r3, #4]!	@ lathe-fact: ordinary align=4
	bne	.L10		@ lathe-fact: taken=89
	pop	{r3, pc}	@ lathe-fact: reads r14
.L13:
	bx	lr	@ lathe-fact: reads r14
	.size calls_in_vain, . - calls_in_vain

@ A division by a constant is a product.
@ expect tenths: vectorized
	.global tenths
	.type tenths, %function
tenths:
	@ lathe-fact: function
	cmp	r2, #0
	ble	.L21		@ lathe-fact: taken=11
	lsls	r2, r2, #2
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r2, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	ldr	r2, .L24	@ lathe-fact: ordinary align=4
	subs	r1, r1, #4
	subs	r0, r0, #4
.L18:
	ldr	r3, [r1, #4]!	@ lathe-fact: ordinary align=4 restrict=0
	umull	ip, r3, r2, r3
	lsrs	r3, r3, #3
	str	r3, [r0, #4]!	@ lathe-fact: ordinary align=4 restrict=1
	le	lr, .L18	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r14
.L21:
	bx	lr	@ lathe-fact: reads r14
.L25:
	.align	2
.L24:
	.word	-858993459
	.size tenths, . - tenths

@ expect signed_sevenths: vectorized
	.global signed_sevenths
	.type signed_sevenths, %function
signed_sevenths:
	@ lathe-fact: function
	cmp	r2, #0
	ble	.L31		@ lathe-fact: taken=11
	lsls	r2, r2, #1
	push	{r4, lr}	@ lathe-fact: ordinary
	sub	lr, r2, #2
	lsr	lr, lr, #1
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	ldr	r4, .L34	@ lathe-fact: ordinary align=4
	subs	r1, r1, #2
	subs	r0, r0, #2
.L28:
	ldrsh	ip, [r1, #2]!	@ lathe-fact: ordinary align=2 restrict=0
	smull	r3, r2, r4, ip
	asr	r3, ip, #31
	add	r2, r2, ip
	rsb	r3, r3, r2, asr #2
	strh	r3, [r0, #2]!	@ movhi	@ lathe-fact: ordinary align=2 restrict=1
	le	lr, .L28	@ lathe-fact: taken=89
	pop	{r4, pc}	@ lathe-fact: reads r4 r14
.L31:
	bx	lr	@ lathe-fact: reads r4 r14
.L35:
	.align	2
.L34:
	.word	-1840700269
	.size signed_sevenths, . - signed_sevenths

@ The stride is known only at run time.
@ expect column: vectorized
	.global column
	.type column, %function
column:
	@ lathe-fact: function
	cmp	r3, #0
	ble	.L41		@ lathe-fact: taken=11
	lsls	r3, r3, #2
	push	{lr}	@ lathe-fact: ordinary
	sub	lr, r3, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	lsls	r2, r2, #2
	subs	r0, r0, #4
.L38:
	ldr	r3, [r1]	@ lathe-fact: ordinary align=4 restrict=0
	add	r1, r1, r2
	adds	r3, r3, #1
	str	r3, [r0, #4]!	@ lathe-fact: ordinary align=4 restrict=1
	le	lr, .L38	@ lathe-fact: taken=89
	ldr	pc, [sp], #4	@ lathe-fact: reads r14
.L41:
	bx	lr	@ lathe-fact: reads r14
	.size column, . - column

@ A short inner loop is unrolled.
@ expect three_taps: the loop around it is vectorized
	.global three_taps
	.type three_taps, %function
three_taps:
	@ lathe-fact: function
	cmp	r3, #0
	ble	.L50		@ lathe-fact: taken=11
	push	{r4, r5, r6, r7, lr}	@ lathe-fact: ordinary
	mov	r5, r1
	sub	lr, r0, #4
	add	r6, lr, r3, lsl #2
	subs	r7, r2, #4
	add	ip, r2, #8
.L46:
	mov	r3, r7
	mov	r0, r5
	movs	r2, #0
.L47:
	ldr	r4, [r3, #4]!	@ lathe-fact: ordinary align=4 restrict=0
	ldr	r1, [r0], #4	@ lathe-fact: ordinary align=4 restrict=0
	cmp	ip, r3
	mla	r2, r4, r1, r2
	bne	.L47		@ lathe-fact: taken=75
	str	r2, [lr, #4]!	@ lathe-fact: ordinary align=4 restrict=1
	cmp	lr, r6
	add	r5, r5, #4
	bne	.L46		@ lathe-fact: taken=89
	pop	{r4, r5, r6, r7, pc}	@ lathe-fact: reads r4 r5 r6 r7 r14
.L50:
	bx	lr	@ lathe-fact: reads r4 r5 r6 r7 r14
	.size three_taps, . - three_taps

@ Pointers and factors are in spill slots, and the vector loop must spill too.
@ expect crowded: vectorized
	.global crowded
	.type crowded, %function
crowded:
	@ lathe-fact: function
	push	{r4, r5, r6, r7, r8, r9, r10, fp, lr}	@ lathe-fact: ordinary
	sub	sp, sp, #12
	ldr	r4, [sp, #96]	@ lathe-fact: ordinary align=8
	ldr	r10, [sp, #92]	@ lathe-fact: ordinary align=4
	cmp	r4, #0
	ldrd	r6, r7, [sp, #76]	@ lathe-fact: ordinary align=4
	ldrd	r8, r9, [sp, #84]	@ lathe-fact: ordinary align=4
	ble	.L53		@ lathe-fact: taken=11
	lsl	lr, r4, #2
	sub	lr, lr, #4
	lsr	lr, lr, #2
	add	lr, lr, #1
	dls	lr, lr	@ lathe-fact: ordinary
	ldr	r4, [sp, #48]	@ lathe-fact: ordinary align=8
	subs	r3, r3, #4
	subs	r5, r4, #4
	ldr	r4, [sp, #52]	@ lathe-fact: ordinary align=4
	subs	r1, r1, #4
	subs	r2, r2, #4
	subs	r0, r0, #4
	subs	r4, r4, #4
	str	r3, [sp, #4]	@ lathe-fact: spill align=4
.L55:
	ldr	r3, [sp, #64]	@ lathe-fact: ordinary align=8
	ldr	ip, [r2, #4]!	@ lathe-fact: ordinary align=4 restrict=2
	ldr	fp, [r1, #4]!	@ lathe-fact: ordinary align=4 restrict=1
	eor	ip, r3, ip
	ldr	r3, [sp, #68]	@ lathe-fact: ordinary align=4
	mul	ip, r3, ip
	ldr	r3, [sp, #56]	@ lathe-fact: ordinary align=8
	eor	fp, r3, fp
	ldr	r3, [sp, #60]	@ lathe-fact: ordinary align=4
	mla	ip, r3, fp, ip
	ldr	r3, [sp, #4]	@ lathe-fact: spill align=4
	ldr	fp, [r3, #4]!	@ lathe-fact: ordinary align=4 restrict=3
	str	r3, [sp, #4]	@ lathe-fact: spill align=4
	ldr	r3, [sp, #72]	@ lathe-fact: ordinary align=8
	eor	fp, r3, fp
	mla	ip, r6, fp, ip
	ldr	fp, [r5, #4]!	@ lathe-fact: ordinary align=4 restrict=4
	eor	fp, r7, fp
	mla	ip, r8, fp, ip
	ldr	fp, [r4, #4]!	@ lathe-fact: ordinary align=4 restrict=5
	eor	fp, r9, fp
	mla	ip, r10, fp, ip
	str	ip, [r0, #4]!	@ lathe-fact: ordinary align=4 restrict=6
	le	lr, .L55	@ lathe-fact: taken=89
.L53:
	add	sp, sp, #12
	@ sp needed
	pop	{r4, r5, r6, r7, r8, r9, r10, fp, pc}	@ lathe-fact: reads r4 r5 r6 r7 r8 r9 r10 r11 r14
	.size crowded, . - crowded

@ What the last trip carries over is made from its loads, before the loop and behind a check.
@ expect smoothed: vectorized
	.type	smoothed, %function
smoothed:
	@ lathe-fact: function
	push	{r4, lr}
	dls	lr, r3
.Lsmooth:
	mov	r4, r2
	ldrb	r2, [r1], #1	@ lathe-fact: ordinary
	add	r2, r2, r2, lsl #1
	add	r4, r4, r2
	strb	r4, [r0], #1	@ lathe-fact: ordinary
	le	lr, .Lsmooth
	mov	r0, r2
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	smoothed, .-smoothed

@ The only pointer to the destination is one that is biased.
@ expect biased: vectorized
	.type	biased, %function
biased:
	@ lathe-fact: function
	push	{r4, lr}
	sub	r0, r0, #2
	str	r0, [r2]	@ lathe-fact: ordinary align=4
	dls	lr, r3
.Lbiased:
	ldrh	r2, [r1], #2	@ lathe-fact: ordinary align=2
	adds	r2, #7
	strh	r2, [r0, #2]!	@ lathe-fact: ordinary align=2
	le	lr, .Lbiased
	pop	{r4, pc}	@ lathe-fact: reads
	.size	biased, .-biased
