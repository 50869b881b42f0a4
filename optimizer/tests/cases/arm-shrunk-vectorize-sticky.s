@ cortex-m55 -O2
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ vectorize/candidate.rs, `check_shape`
	.p2align 2
	.global candidate_1
	.type candidate_1, %function
candidate_1:
1:
	ldr r2, [r1], #4
	ssat r2, #16, r2
	strh r2, [r0], #2
	subs r3, #1
	bne 1b
	mrs r1, apsr
	bx lr
	.size candidate_1, . - candidate_1
