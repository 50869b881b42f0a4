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
