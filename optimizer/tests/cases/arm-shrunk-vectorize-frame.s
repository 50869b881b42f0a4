@ cortex-m55 -O2 --no-frame-growth
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ vectorize/place.rs, `place`
	.p2align 2
	.global place_1
	.type place_1, %function
place_1:
.Lplace_1_1:
	strb r3, [r0, #1]!
	le lr, .Lplace_1_1
	bx lr
	.size place_1, . - place_1
