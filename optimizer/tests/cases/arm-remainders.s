@ cortex-m55 -O2
	.syntax unified
	.thumb
	.text

@ The two loops become one.
@ expect merged: merged with the vector loop before it
	.global merged
	.type merged, %function
merged:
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
