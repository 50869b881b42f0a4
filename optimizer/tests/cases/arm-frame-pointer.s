@ cortex-m55 -O2 --ignore-costs
	.syntax unified
	.thumb
	.ident	"a compiler"

@ The frame pointer is not allocated, so a slot that it is spilled to stays in memory.
@ expect spilled_pointer: recompiled
	.type	spilled_pointer, %function
spilled_pointer:
	@ lathe-fact: function
	push	{r7, lr}	@ lathe-fact: ordinary
	sub	sp, sp, #16
	add	r7, sp, #0
	str	r7, [r7, #4]	@ lathe-fact: spill align=4
	str	r1, [r7, #8]	@ lathe-fact: spill align=4
.L1:
	ldr	r2, [r7, #4]	@ lathe-fact: spill align=4
	ldr	r1, [r7, #8]	@ lathe-fact: spill align=4
	str	r2, [r0, #4]	@ lathe-fact: volatile
	add	r2, r1, #1
	ldr	r3, [r0]	@ lathe-fact: volatile
	cmp	r3, r2
	bhi	.L1	@ lathe-fact: taken=89
	adds	r7, r7, #16
	mov	sp, r7
	pop	{r7, pc}	@ lathe-fact: reads r0 r7 r14
	.size	spilled_pointer, .-spilled_pointer
