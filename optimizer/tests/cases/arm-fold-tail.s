@ cortex-m55
	.syntax unified
	.thumb
	.text

@ The tail is the body again.
@ expect repeats: merged with its tail, zero guard absorbed
	.global repeats
	.type repeats, %function
repeats:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size repeats, . - repeats

@ The tail negates.
@ expect other_operation: does not repeat its body
	.global other_operation
	.type other_operation, %function
other_operation:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vneg.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_operation, . - other_operation

@ The tail reads further on.
@ expect other_address: does not repeat its body
	.global other_address
	.type other_address, %function
other_address:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1, #16]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_address, . - other_address

@ The loop does half of the vectors.
@ expect other_count: not proved to be the element count
	.global other_count
	.type other_count, %function
other_count:
	push {r4, lr}
	lsrs r4, r2, #3
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_count, . - other_count

@ The tail's unmasked result is returned.
@ expect returns_lanes: leaves something else in q0
	.global returns_lanes
	.type returns_lanes, %function
returns_lanes:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q0, [r1], #16
	vabs.s32 q0, q0
	vstrw.32 q0, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q0, [r1]
	vabs.s32 q0, q0
	vpst
	vstrwt.32 q0, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size returns_lanes, . - returns_lanes
