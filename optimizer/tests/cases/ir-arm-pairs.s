@ cortex-m55 -O2
	.syntax unified
	.thumb
	.ident	"a compiler"

@ Neighbouring words of the frame are stored at once.
@ expect in_frame: accesses paired
	.type	in_frame, %function
in_frame:
	@ lathe-fact: function
	push	{r4, lr}
	sub	sp, #8
	mov	r4, r2
	mov	r2, r4
	mov	r4, r2
	mov	r3, r4
.Lfill_in_frame:
	str	r3, [sp]	@ lathe-fact: ordinary align=4
	add	r2, r3, #5
	str	r2, [sp, #4]	@ lathe-fact: ordinary align=4
	mov	r0, sp
	bl	consume	@ lathe-fact: reads r0
	mov	r3, r0
	subs	r4, r4, #1
	mov	r2, r4
	mov	r4, r2
	bne	.Lfill_in_frame
	add	sp, #8
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	in_frame, .-in_frame

@ A volatile word keeps its own access.
	.type	one_is_volatile, %function
one_is_volatile:
	@ lathe-fact: function
	push	{r4, lr}
	sub	sp, #8
	mov	r4, r2
	mov	r2, r4
	mov	r4, r2
	mov	r3, r4
.Lfill_one_is_volatile:
	str	r3, [sp]	@ lathe-fact: ordinary align=4
	add	r2, r3, r3, lsl #2
	str	r2, [sp, #4]	@ lathe-fact: volatile
	mov	r0, sp
	bl	consume	@ lathe-fact: reads r0
	mov	r3, r0
	subs	r4, r4, #1
	mov	r2, r4
	mov	r4, r2
	bne	.Lfill_one_is_volatile
	add	sp, #8
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	one_is_volatile, .-one_is_volatile

@ A pointer may be misaligned, whatever its type says.
	.type	through_pointer, %function
through_pointer:
	@ lathe-fact: function
	push	{r4, lr}
	sub	sp, #8
	mov	r4, r2
	mov	r2, r4
	mov	r4, r2
	mov	r3, r4
.Lfill_through_pointer:
	add	r1, r4, #64
	str	r3, [r1]	@ lathe-fact: ordinary align=4
	add	r2, r3, r3, lsl #2
	str	r2, [r1, #4]	@ lathe-fact: ordinary align=4
	mov	r0, sp
	bl	consume	@ lathe-fact: reads r0
	mov	r3, r0
	subs	r4, r4, #1
	mov	r2, r4
	mov	r4, r2
	bne	.Lfill_through_pointer
	add	sp, #8
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	through_pointer, .-through_pointer
