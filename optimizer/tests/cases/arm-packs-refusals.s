@ cortex-m55 -O2 --ordinary-memory --print-after pack
	.syntax unified
	.thumb

@ `packs.rs` shows that each of the first five is packed without the one line that is its cause.

@ Nothing moves past a volatile access.
	.global volatile_access
	.type volatile_access, %function
volatile_access:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6
	strh r1, [r0, #\i]
	.endr
	ldr r2, [r2]	@ lathe-fact: volatile
	.irp i, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size volatile_access, . - volatile_access

@ Nor past a barrier.
	.global barrier
	.type barrier, %function
barrier:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6
	strh r1, [r0, #\i]
	.endr
	@ lathe-fact: barrier
	.irp i, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size barrier, . - barrier

@ Nor past a call.
	.global call
	.type call, %function
call:
	@ lathe-fact: function
	push {r4, r5, r6, lr}
	mov r4, r0
	mov r5, r1
	.irp i, 0, 2, 4, 6
	strh r5, [r4, #\i]
	.endr
	bl other
	.irp i, 8, 10, 12, 14
	strh r5, [r4, #\i]
	.endr
	pop {r4, r5, r6, lr}
	bx lr	@ lathe-fact: reads
	.size call, . - call

@ A handler stays scalar.
	.global handler
	.type handler, %function
handler:
	@ lathe-fact: function
	@ lathe-fact: handler
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size handler, . - handler

@ Every vector register holds something.
@ expect busy: not enough free registers
	.global busy
	.type busy, %function
busy:
	@ lathe-fact: function
	@ lathe: live q0 q1 q2 q3
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size busy, . - busy

@ A vector would store to a halfword that the scalar code leaves alone.
	.global gap
	.type gap, %function
gap:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6
	strh r1, [r0, #\i]
	.endr
	.irp i, 10, 12, 14, 16
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size gap, . - gap

@ A load reads one halfword after its store, and another before.
@ expect dependent: change the order
	.global dependent
	.type dependent, %function
dependent:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6
	strh r1, [r0, #\i]
	.endr
	ldr r2, [r0, #6]
	.irp i, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	mov r0, r2
	bx lr	@ lathe-fact: reads r0
	.size dependent, . - dependent

@ MVE float is not scalar float.
@ expect floats: needs --fast-math
	.global floats
	.type floats, %function
floats:
	@ lathe-fact: function
	.irp i, 0, 4, 8, 12
	vldr s1, [r0, #\i]
	vmul.f32 s1, s1, s0
	vstr s1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size floats, . - floats

@ The lanes are four arguments.
@ expect unrelated: no work in common
	.global unrelated
	.type unrelated, %function
unrelated:
	@ lathe-fact: function
	strb r0, [r0]
	strb r1, [r0, #1]
	strb r2, [r0, #2]
	strb r3, [r0, #3]
	strb r1, [r0, #4]
	strb r3, [r0, #5]
	strb r0, [r0, #6]
	strb r2, [r0, #7]
	bx lr	@ lathe-fact: reads
	.size unrelated, . - unrelated

@ Two stores of a pair are as quick as one of a vector.
@ expect words: save too little time
	.global words
	.type words, %function
words:
	@ lathe-fact: function
	.irp i, 0, 8, 16, 24
	strd r1, r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size words, . - words

@ The check keeps the scalar code, and the branch is seldom passed.
@ expect unlikely: too little for the size
	.global unlikely
	.type unlikely, %function
unlikely:
	@ lathe-fact: function
	cmp r2, #0
	bne 1f	@ lathe-fact: taken=95
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrh r2, [r1, #\i]
	strh r2, [r0, #\i]
	.endr
1:
	bx lr	@ lathe-fact: reads
	.size unlikely, . - unlikely

@ Five arrays may overlap the destination.
@ expect many_arrays: too many checks
	.global many_arrays
	.type many_arrays, %function
many_arrays:
	@ lathe-fact: function
	push {r4, r5, r6, lr}
	ldrd r4, r5, [r0, #64]
	.irp i, 0, 4, 8, 12
	ldr r6, [r1, #\i]
	ldr ip, [r2, #\i]
	eors r6, r6, ip
	ldr ip, [r3, #\i]
	eors r6, r6, ip
	ldr ip, [r4, #\i]
	eors r6, r6, ip
	ldr ip, [r5, #\i]
	eors r6, r6, ip
	str r6, [r0, #\i]
	.endr
	pop {r4, r5, r6, lr}
	bx lr	@ lathe-fact: reads
	.size many_arrays, . - many_arrays
