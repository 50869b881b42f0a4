@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The two loops become one.
@ expect merged: merged with the vector loop before it
	.global merged
	.type merged, %function
merged:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size merged, . - merged

@ Each of the rest is vectorized on its own. Here the operands are exchanged,
@ expect exchanged: vectorized
	.global exchanged
	.type exchanged, %function
exchanged:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r4, r3
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size exchanged, . - exchanged

@ the lanes have another width,
@ expect narrower: vectorized
	.global narrower
	.type narrower, %function
narrower:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i16 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size narrower, . - narrower

@ an element is skipped between the loops,
@ expect gap: vectorized
	.global gap
	.type gap, %function
gap:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	adds r1, r1, #4
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size gap, . - gap

@ memory is written between them,
@ expect marks: vectorized
	.global marks
	.type marks, %function
marks:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	str r5, [r2]
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size marks, . - marks

@ the vector loop does more,
@ expect stores_twice: vectorized
	.global stores_twice
	.type stores_twice, %function
stores_twice:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	vstrw.32 q3, [r2, #-16]
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size stores_twice, . - stores_twice

@ or it loads narrower elements.
@ expect extends: vectorized
	.global extends
	.type extends, %function
extends:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrh.s32 q3, [r1], #16
	vldrw.32 q2, [r2], #16
	vsub.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r2], #4
	sub r3, r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	pop {r4, r5, pc}
	.size extends, . - extends

@ A total goes on in the same register.
@ expect sum: merged with the vector loop before it
	.global sum
	.type sum, %function
sum:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	movs r2, #0
	lsrs r3, r1, #4
	beq 2f
	dls lr, r3
1:
	vldrb.8 q3, [r0], #16
	vaddva.u8 r2, q3
	le lr, 1b
2:
	ands r1, r1, #15
	beq 9f
	dls lr, r1
3:
	ldrb r3, [r0], #1
	add r2, r2, r3
	le lr, 3b
9:
	mov r0, r2
	pop {r4, pc}
	.size sum, . - sum

@ Here it is changed on the way.
@ expect sum_changed: vectorized
	.global sum_changed
	.type sum_changed, %function
sum_changed:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	movs r2, #0
	lsrs r3, r1, #4
	beq 2f
	dls lr, r3
1:
	vldrb.8 q3, [r0], #16
	vaddva.u8 r2, q3
	le lr, 1b
2:
	lsrs r2, r2, #1
	ands r1, r1, #15
	beq 9f
	dls lr, r1
3:
	ldrb r3, [r0], #1
	add r2, r2, r3
	le lr, 3b
9:
	mov r0, r2
	pop {r4, pc}
	.size sum_changed, . - sum_changed

@ A scalar is no vector, whatever made it.
@ expect opaque_scalar: merged with the vector loop before it, zero guard absorbed
	.global opaque_scalar
	.type opaque_scalar, %function
opaque_scalar:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	sadd16 r2, r2, r2
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vadd.i32 q3, q3, r2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	add r3, r2
	str r3, [r0], #4
	le lr, 3b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, r5, pc}
	.size opaque_scalar, . - opaque_scalar

@ The scalar loop walks backward.
@ expect backward: vectorized
	.global backward
	.type backward, %function
backward:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vadd.i32 q3, q3, r2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	add r0, r0, r5, lsl #2
	add r1, r1, r5, lsl #2
	dls lr, r5
3:
	ldr r3, [r1, #-4]!
	add r3, r2
	str r3, [r0, #-4]!
	le lr, 3b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, r5, pc}
	.size backward, . - backward

@ The scalar loop makes a load that the vector loop does not.
@ expect unused_load: vectorized
	.global unused_load
	.type unused_load, %function
unused_load:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	mov r5, r3
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vadd.i32 q3, q3, r2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	ldr r4, [r12]
	add r3, r2
	str r3, [r0], #4
	le lr, 3b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, r5, pc}
	.size unused_load, . - unused_load

@ A vector that was computed before the loop is not followed.
@ expect made_before: not vectorized
	.global made_before
	.type made_before, %function
made_before:
	push {r4, r5, lr}
	mov r5, r3
	dlstp.32 lr, r4
	vdup.32 q1, r2
	lctp
	vdup.32 q2, r2
	vdup.32 q1, r12
	dlstp.32 lr, r4
	veor q2, q2, q1
	lctp
	lsrs r3, r3, #2
	beq 2f
	dls lr, r3
1:
	vldrw.32 q3, [r1], #16
	vadd.i32 q3, q3, q2
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r5, r5, #3
	beq 9f
	dls lr, r5
3:
	ldr r3, [r1], #4
	eor r4, r2, r12
	add r3, r4
	str r3, [r0], #4
	le lr, 3b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, r5, pc}
	.size made_before, . - made_before
