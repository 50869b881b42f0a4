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
@ expect counts: left alone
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
