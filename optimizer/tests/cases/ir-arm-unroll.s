@ cortex-m55 -O2
	.syntax unified
	.thumb
	.ident	"a compiler"

@ The amounts of the shifts become constants.
@ expect bytes: unrolled
	.type	bytes, %function
bytes:
	@ lathe-fact: function
	push	{lr}
	mov	lr, #3
	movs	r2, #0
	dls	lr, lr
.L1:	rsb	ip, r2, #24
	lsr	r3, r1, ip
	strb	r3, [r0], #5	@ lathe-fact: ordinary
	adds	r2, r2, #8
	le	lr, .L1
	pop	{pc}	@ lathe-fact: reads
	.size	bytes, .-bytes

@ Nothing would fold.
@ expect chain: made a hardware loop
	.type	chain, %function
chain:
	@ lathe-fact: function
	push	{lr}
	movs	r2, #8
.L2:	ldr	r0, [r0]	@ lathe-fact: ordinary align=4
	mul	r1, r1, r0
	eor	r1, r1, r1, lsr #7
	subs	r2, r2, #1
	bne	.L2
	mov	r0, r1
	pop	{pc}	@ lathe-fact: reads r0
	.size	chain, .-chain

@ The trip reads the hardware loop's counter.
@ expect counts: recompiled; not vectorized
	.type	counts, %function
counts:
	@ lathe-fact: function
	push	{lr}
	mov	lr, #3
	movs	r2, #0
	dls	lr, lr
.L3:	rsb	ip, r2, #24
	ror	r1, r1, ip
	eor	r1, r1, lr
	adds	r2, r2, #8
	le	lr, .L3
	mov	r0, r1
	pop	{pc}	@ lathe-fact: reads r0
	.size	counts, .-counts

@ No trip may move across a barrier.
	.type	with_barrier, %function
with_barrier:
	@ lathe-fact: function
	movs	r2, #0
.Lfenced:
	strb	r2, [r0, r2]	@ lathe-fact: ordinary
	@ lathe-fact: barrier
	adds	r2, #1
	cmp	r2, #4
	bne	.Lfenced
	bx	lr	@ lathe-fact: reads
	.size	with_barrier, .-with_barrier

@ Each volatile store is still made, and in its turn.
	.type	with_device, %function
with_device:
	@ lathe-fact: function
	movs	r2, #0
.Ldevice:
	str	r2, [r0]	@ lathe-fact: volatile
	adds	r2, #1
	cmp	r2, #4
	bne	.Ldevice
	bx	lr	@ lathe-fact: reads
	.size	with_device, .-with_device

@ Once its shifts are constants, the scalar code is faster than scatters of bytes.
@ expect spread: made a hardware loop, recompiled; not vectorized: it would not pay
	.type	spread, %function
spread:
	@ lathe-fact: function
	push	{r4, r5, r6, r7, r8, lr}	@ lathe-fact: ordinary
	movs	r6, #0
	mov	r8, r0
	sub	r7, r1, #8
.L90:
	mov	lr, #8
	movs	r2, #0
	dls	lr, lr	@ lathe-fact: ordinary
	ldr	r5, [r7, #8]!	@ lathe-fact: ordinary align=8 restrict=0
	add	r0, r8, r6
	ldr	r4, [r7, #4]	@ lathe-fact: ordinary align=4 restrict=0
.L91:
	rsb	ip, r2, #32
	sub	r1, r2, #32
	lsr	r3, r5, r2
	lsl	ip, r4, ip
	orr	r3, r3, ip
	lsr	r1, r4, r1
	orrs	r3, r3, r1
	strb	r3, [r0], #1	@ lathe-fact: ordinary restrict=1
	adds	r2, r2, #8
	le	lr, .L91	@ lathe-fact: taken=89
	adds	r6, r6, #8
	cmp	r6, #136
	bne	.L90		@ lathe-fact: taken=94
	pop	{r4, r5, r6, r7, r8, pc}	@ lathe-fact: reads r4 r5 r6 r7 r8 r14
	.size	spread, .-spread
