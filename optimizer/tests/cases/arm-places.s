@ cortex-m55 -O2
	.syntax unified
	.thumb

@ Of the lanes that hold the greatest element, the least place is taken.
@ expect first_peak: vectorized
	.type	first_peak, %function
first_peak:
	@ lathe-fact: function
	push	{r4, lr}
	mov	r12, #7
	mov	r3, #0
	mov	r2, #0x80000000
	mov	lr, #100
	dls	lr, lr
.Lfirst_peak:
	ldr	r4, [r0], #4	@ lathe-fact: ordinary align=4
	cmp	r4, r2
	itt	gt
	movgt	r12, r3
	movgt	r2, r4
	add	r3, r3, #1
	le	lr, .Lfirst_peak
	mov	r0, r12
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	first_peak, .-first_peak

@ With ties it is the greatest place.
@ expect last_peak: vectorized
	.type	last_peak, %function
last_peak:
	@ lathe-fact: function
	push	{r4, lr}
	mov	r12, #-1
	mov	r3, #0
	mov	r2, #0x80000000
	mov	lr, #100
	dls	lr, lr
.Llast_peak:
	ldr	r4, [r0], #4	@ lathe-fact: ordinary align=4
	cmp	r4, r2
	itt	ge
	movge	r12, r3
	movge	r2, r4
	add	r3, r3, #1
	le	lr, .Llast_peak
	mov	r0, r12
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	last_peak, .-last_peak

@ A lane that has taken nothing could tie, and its place would win.
@ expect late_start: each trip needs the last one's
	.type	late_start, %function
late_start:
	@ lathe-fact: function
	push	{r4, lr}
	mov	r12, #7
	mov	r3, #0
	mov	r2, #0x80000000
	mov	lr, #100
	dls	lr, lr
.Llate_start:
	ldr	r4, [r0], #4	@ lathe-fact: ordinary align=4
	cmp	r4, r2
	itt	ge
	movge	r12, r3
	movge	r2, r4
	add	r3, r3, #1
	le	lr, .Llate_start
	mov	r0, r12
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	late_start, .-late_start

@ Places that fall are in the wrong order.
@ expect falling: each trip needs the last one's
	.type	falling, %function
falling:
	@ lathe-fact: function
	push	{r4, lr}
	mov	r12, #0
	mov	r3, #0
	mov	r2, #0x80000000
	mov	lr, #100
	dls	lr, lr
.Lfalling:
	ldr	r4, [r0], #4	@ lathe-fact: ordinary align=4
	cmp	r4, r2
	itt	gt
	movgt	r12, r3
	movgt	r2, r4
	sub	r3, r3, #1
	le	lr, .Lfalling
	mov	r0, r12
	pop	{r4, pc}	@ lathe-fact: reads r0
	.size	falling, .-falling
