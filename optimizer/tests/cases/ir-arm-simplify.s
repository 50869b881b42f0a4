@ cortex-m55 -O2 --print-after recompile --print-after simplify
	.syntax unified
	.thumb
	.ident	"a compiler"

@ Halves of words are multiplied as they are.
	.type	products, %function
products:
	@ lathe-fact: function
	sxth	r0, r0
	asr	r1, r1, #16
	mul	r0, r0, r1
	add	r0, r0, r2
	bx	lr	@ lathe-fact: reads r0
	.size	products, .-products

@ What was stored is not loaded, and a sum is made once.
	.type	forwards, %function
forwards:
	@ lathe-fact: function
	add	r3, r1, r2
	str	r3, [r0]	@ lathe-fact: ordinary align=4
	add	r1, r2, r1
	str	r1, [r0, #4]	@ lathe-fact: ordinary align=4
	ldr	r0, [r0]	@ lathe-fact: ordinary align=4
	bx	lr	@ lathe-fact: reads r0
	.size	forwards, .-forwards

@ The second store may reach the first word.
	.type	may_overlap, %function
may_overlap:
	@ lathe-fact: function
	str	r2, [r0]	@ lathe-fact: ordinary align=4
	strb	r3, [r1]	@ lathe-fact: ordinary
	ldr	r0, [r0]	@ lathe-fact: ordinary align=4
	bx	lr	@ lathe-fact: reads r0
	.size	may_overlap, .-may_overlap

@ A device is read each time, even for nothing.
	.type	device, %function
device:
	@ lathe-fact: function
	str	r1, [r0]	@ lathe-fact: volatile
	ldr	r2, [r0]	@ lathe-fact: volatile
	ldr	r0, [r0]	@ lathe-fact: volatile
	bx	lr	@ lathe-fact: reads r0
	.size	device, .-device

@ Only the low byte is stored.
	.type	idle_extension, %function
idle_extension:
	@ lathe-fact: function
	uxtb	r1, r1
	add	r1, r1, r2
	uxtb	r1, r1
	add	r0, r0, r3, lsl #1
	strb	r1, [r0]	@ lathe-fact: ordinary
	bx	lr	@ lathe-fact: reads
	.size	idle_extension, .-idle_extension

@ A product from the two halves of a word.
	.type	halves, %function
halves:
	@ lathe-fact: function
	sxth	r1, r1
	uxth	r2, r0
	asr	r0, r0, #16
	mul	r2, r2, r1
	mul	r0, r0, r1
	add	r0, r0, r2, asr #16
	bx	lr	@ lathe-fact: reads r0
	.size	halves, .-halves

@ The shift joins the sum without touching the flags.
	.type	flags_live, %function
flags_live:
	@ lathe-fact: function
	cmp	r2, r3
	lsl	r1, r1, #2
	add	r0, r0, r1
	it	lt
	addlt	r0, r0, r3
	bx	lr	@ lathe-fact: reads r0
	.size	flags_live, .-flags_live

	.type	fenced, %function
fenced:
	@ lathe-fact: function
	str	r1, [r0]	@ lathe-fact: ordinary align=4
	@ lathe-fact: barrier
	ldr	r0, [r0]	@ lathe-fact: ordinary align=4
	bx	lr	@ lathe-fact: reads r0
	.size	fenced, .-fenced

@ Branches that only choose a value become a clamp, though the compiler has folded the work on its limit.
	.type	clamped, %function
clamped:
	@ lathe-fact: function
	cmp	r0, #0
	blt	.Lnegative
	cmp	r0, #255
	it	ge
	movge	r0, #255
	orr	r1, r1, r0, asr #3
.Lnegative:
	mov	r0, r1
	bx	lr	@ lathe-fact: reads r0
	.size	clamped, .-clamped

@ A branch round a store stays.
	.type	guarded_store, %function
guarded_store:
	@ lathe-fact: function
	cmp	r0, #0
	blt	.Lskipped
	cmp	r0, #255
	it	ge
	movge	r0, #255
	orr	r1, r1, r0, asr #3
	str	r1, [r2]	@ lathe-fact: ordinary align=4
.Lskipped:
	mov	r0, r1
	bx	lr	@ lathe-fact: reads r0
	.size	guarded_store, .-guarded_store

@ One unsigned test before a shift finds both ends of a byte's range.
	.type	shifted_clamp, %function
shifted_clamp:
	@ lathe-fact: function
	cmp	r1, #0x2000000
	asr	r1, r1, #17
	ittt	hs
	mvnhs	r1, r1
	lsrhs	r1, r1, #31
	rsbhs	r1, r1, #0
	strb	r1, [r0]	@ lathe-fact: ordinary
	bx	lr	@ lathe-fact: reads
	.size	shifted_clamp, .-shifted_clamp

@ A compare that only guards a store needs all its input.
	.type	guard_of_store, %function
guard_of_store:
	@ lathe-fact: function
	ubfx	r1, r1, #0, #15
	cmp	r1, r2
	it	gt
	strgt	r3, [r0]	@ lathe-fact: ordinary align=4
	bx	lr	@ lathe-fact: reads
	.size	guard_of_store, .-guard_of_store

@ Registers that are saved below an array of variable length are followed too.
	.type	variable_frame, %function
variable_frame:
	@ lathe-fact: function
	push	{r7, lr}
	mov	r7, sp
	and	r1, r1, #120
	sub	sp, sp, r1
	vpush	{d8}
	vmov	d8, r0, r0
	sxth	r0, r0
	sxth	r2, r2
	mul	r0, r0, r2
	vpop	{d8}
	mov	sp, r7
	pop	{r7, pc}	@ lathe-fact: reads r0
	.size	variable_frame, .-variable_frame
