@ cortex-m55 -O2
	.syntax unified
	.thumb
	.text

@ The compiler has vouched for both accesses.
@ expect ordinary: vectorized
	.global ordinary
	.type ordinary, %function
ordinary:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size ordinary, . - ordinary

@ Pointers that cannot overlap need no check.
@ expect restricted: vectorized
	.global restricted
	.type restricted, %function
restricted:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary restrict=1
	str r3, [r0], #4	@ lathe-fact: ordinary restrict=2
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size restricted, . - restricted

@ One access has no fact.
@ expect unknown: nothing says that its memory is ordinary
	.global unknown
	.type unknown, %function
unknown:
	push {r4, lr}
1:
	ldr r3, [r1], #4
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size unknown, . - unknown

@ A word that Lathe does not know makes the fact unknown.
@ expect unreadable: nothing says that its memory is ordinary
	.global unreadable
	.type unreadable, %function
unreadable:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary unless=tuesday
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size unreadable, . - unreadable

@ A hint vouches for the loop.
@ expect hinted: vectorized
	.global hinted
	.type hinted, %function
hinted:
	push {r4, lr}
	@ lathe: vectorize
1:
	ldr r3, [r1], #4
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size hinted, . - hinted

@ It does not override the compiler.
@ expect hinted_volatile: is a volatile or atomic access
	.global hinted_volatile
	.type hinted_volatile, %function
hinted_volatile:
	push {r4, lr}
	@ lathe: vectorize
1:
	ldr r3, [r1], #4	@ lathe-fact: volatile
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size hinted_volatile, . - hinted_volatile

@ expect fenced: memory barrier
	.global fenced
	.type fenced, %function
fenced:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	@ lathe-fact: barrier
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size fenced, . - fenced

@ Clang's form of the same.
@ expect empty_assembly: memory barrier
	.global empty_assembly
	.type empty_assembly, %function
empty_assembly:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	@APP
	@NO_APP
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size empty_assembly, . - empty_assembly

@ expect signal_fence: memory barrier
	.global signal_fence
	.type signal_fence, %function
signal_fence:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	@MEMBARRIER
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size signal_fence, . - signal_fence

@ A barrier before the loop is not in it.
@ expect fence_before: vectorized
	.global fence_before
	.type fence_before, %function
fence_before:
	push {r4, lr}
	@ lathe-fact: barrier
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size fence_before, . - fence_before

@ No store can reach a spill slot, so its load is made once and without a check.
@ expect spilled_factor: vectorized
	.global spilled_factor
	.type spilled_factor, %function
spilled_factor:
	push {r3, lr}
1:
	ldr r1, [sp]	@ 4-byte Reload
	str r1, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r3, pc}	@ lathe-fact: reads
	.size spilled_factor, . - spilled_factor

@ The compiler expects one trip.
@ expect seldom: would not pay
	.global seldom
	.type seldom, %function
seldom:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b	@ lathe-fact: taken=10
	pop {r4, pc}	@ lathe-fact: reads
	.size seldom, . - seldom

@ Without a word on its results, the function may hand q0 to q3 back.
@ expect results_unknown: stack +16
	.global results_unknown
	.type results_unknown, %function
results_unknown:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size results_unknown, . - results_unknown

@ Or hand them on.
@ expect arguments_unknown: stack +16
	.global arguments_unknown
	.type arguments_unknown, %function
arguments_unknown:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	bl other
	pop {r4, pc}	@ lathe-fact: reads
	.size arguments_unknown, . - arguments_unknown

@ expect arguments_known: vectorized
	.global arguments_known
	.type arguments_known, %function
arguments_known:
	push {r4, lr}
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	bl other	@ lathe-fact: reads r0
	pop {r4, pc}	@ lathe-fact: reads
	.size arguments_known, . - arguments_known

@ A call may destroy r1, so the loop cannot take its pointer from there.
@ expect call_before: made a hardware loop
	.global call_before
	.type call_before, %function
call_before:
	push {r4, r5, r6, lr}
	mov r5, r2
	mov r4, r1
	bl other	@ lathe-fact: reads r0
1:
	str r0, [r4], #4
	subs r5, #1
	bne 1b
	pop {r4, r5, r6, pc}	@ lathe-fact: reads
	.size call_before, . - call_before

@ A push would land in what it fills.
@ expect paints_stack: may use the stack pointer as a value
	.global paints_stack
	.type paints_stack, %function
paints_stack:
	sub r0, sp, #64
	movs r2, #16
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	bx lr	@ lathe-fact: reads
	.size paints_stack, . - paints_stack

@ The push gets an entry of its own in the unwind table.
@ expect unwound: vectorized
	.global unwound
	.type unwound, %function
unwound:
	.fnstart
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	bx lr	@ lathe-fact: reads
	.fnend
	.size unwound, . - unwound

@ expect with_personality: unwind table that could not say so
	.global with_personality
	.type with_personality, %function
with_personality:
	.fnstart
	.personalityindex 1
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	bx lr	@ lathe-fact: reads
	.fnend
	.size with_personality, . - with_personality

@ The word in the function is stored to, so its load is no constant.
@ expect own_variable: vectorized
	.global own_variable
	.type own_variable, %function
own_variable:
	push {r4, lr}
	adr r4, 2f
	str r1, [r4]
	ldr r3, 2f
1:
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.p2align 2
2:
	.word 5
	.size own_variable, . - own_variable

@ The function outgrows the reach of its pool, and the literal moves.
@ expect far_literal: vectorized
	.global far_literal
	.type far_literal, %function
far_literal:
	push {r4, lr}
	vldr s0, 3f
1:
	ldr r3, [r1], #4	@ lathe-fact: ordinary
	str r3, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads s0
	.space 996
	.p2align 2
3:
	.word 0x3f800000
	.size far_literal, . - far_literal

@ Clang says after the size that no unwinder may use the table.
@ expect never_unwound: stack +4
	.global never_unwound
	.type never_unwound, %function
never_unwound:
	.fnstart
1:
	str r1, [r0], #4	@ lathe-fact: ordinary
	subs r2, #1
	bne 1b
	bx lr	@ lathe-fact: reads
	.size never_unwound, . - never_unwound
	.cantunwind
	.fnend

@ The test is laid out last, and the barrier goes with it.
@ expect barrier_at_test: made a hardware loop
	.global barrier_at_test
	.type barrier_at_test, %function
barrier_at_test:
	push {r4, lr}
	cmp r2, #1
	blt 9f
	b 2f
1:
	str r3, [r0], #4
	@ lathe-fact: barrier
	subs r2, #1
	beq 9f
2:
	ldr r3, [r1], #4
	b 1b
9:
	pop {r4, pc}	@ lathe-fact: reads
	.size barrier_at_test, . - barrier_at_test
