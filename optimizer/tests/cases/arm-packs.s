@ cortex-m55 -O2 --ordinary-memory --print-after pack
	.syntax unified
	.thumb

@ One value goes to neighbouring places.
@ expect fill: 1 x 8 stores: packed
	.global fill
	.type fill, %function
fill:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size fill, . - fill

@ Stores of any sizes fill bytes, and the last vector overlaps the one before.
@ expect clear: 2 x 16 stores: packed
	.global clear
	.type clear, %function
clear:
	@ lathe-fact: function
	movs r1, #0
	strb r1, [r0]
	strb r1, [r0, #1]
	.irp i, 2, 4, 6, 8, 10, 12, 14
	strh r1, [r0, #\i]
	.endr
	str r1, [r0, #16]
	.irp i, 20, 21, 22
	strb r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size clear, . - clear

@ A state moves along, and the store of the new sample stays.
@ expect shift: 1 x 16 stores: packed
	.global shift
	.type shift, %function
shift:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrh r2, [r0, #\i + 2]
	strh r2, [r0, #\i]
	.endr
	strh r1, [r0, #16]
	bx lr	@ lathe-fact: reads
	.size shift, . - shift

@ Each source is checked against the destination, which may be the same.
@ expect average: 1 x 16 stores: packed
	.global average
	.type average, %function
average:
	@ lathe-fact: function
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	ldrb r3, [r1, #\i]
	ldrb ip, [r2, #\i]
	add r3, r3, ip
	adds r3, r3, #1
	lsrs r3, r3, #1
	strb r3, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size average, . - average

@ Two runs of stores share their loads.
@ expect butterfly: 2 x 8 stores: packed
	.global butterfly
	.type butterfly, %function
butterfly:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrh r1, [r0, #\i]
	ldrh r2, [r0, #\i + 16]
	adds r3, r1, r2
	subs r1, r1, r2
	strh r3, [r0, #\i]
	strh r1, [r0, #\i + 16]
	.endr
	bx lr	@ lathe-fact: reads
	.size butterfly, . - butterfly

@ It adds i times a complex number.
@ expect turn: 1 x 8 stores: packed
	.global turn
	.type turn, %function
turn:
	@ lathe-fact: function
	.irp i, 0, 4, 8, 12
	ldrh r1, [r0, #\i]
	ldrh r2, [r0, #\i + 18]
	subs r1, r1, r2
	strh r1, [r0, #\i]
	ldrh r1, [r0, #\i + 2]
	ldrh r2, [r0, #\i + 16]
	add r1, r1, r2
	strh r1, [r0, #\i + 2]
	.endr
	bx lr	@ lathe-fact: reads
	.size turn, . - turn

@ Neighbours change places.
@ expect exchange: 1 x 8 stores: packed
	.global exchange
	.type exchange, %function
exchange:
	@ lathe-fact: function
	.irp i, 0, 4, 8, 12
	ldrh r1, [r0, #\i]
	ldrh r2, [r0, #\i + 2]
	strh r2, [r0, #\i]
	strh r1, [r0, #\i + 2]
	.endr
	bx lr	@ lathe-fact: reads
	.size exchange, . - exchange

@ Each lane has a constant of its own.
@ expect weigh: 1 x 8 stores: packed
	.global weigh
	.type weigh, %function
weigh:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrh r1, [r0, #\i]
	movs r2, #\i * \i + 3
	muls r1, r2, r1
	strh r1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size weigh, . - weigh

@ Four channels get a word each. The last one is also the result, so its scalar work stays.
@ expect pixel: 1 x 4 stores: packed
	.global pixel
	.type pixel, %function
pixel:
	@ lathe-fact: function
	.irp i, 0, 1, 2, 3
	ldrb r2, [r0, #\i]
	mul r2, r2, r1
	adds r2, r2, #128
	lsrs r2, r2, #8
	strb r2, [r0, #\i]
	.endr
	mov r0, r2
	bx lr	@ lathe-fact: reads r0
	.size pixel, . - pixel

@ The pointer is read afterward, so its steps stay.
@ expect step: 1 x 8 stores: packed
	.global step
	.type step, %function
step:
	@ lathe-fact: function
	.rept 8
	ldrh r2, [r0]
	mul r2, r2, r1
	strh r2, [r0], #2
	.endr
	bx lr	@ lathe-fact: reads r0
	.size step, . - step

@ A sum of products is written out.
@ expect dot: 1 x 8 terms: packed
	.global dot
	.type dot, %function
dot:
	@ lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrsh r3, [r0, #\i]
	ldrsh ip, [r1, #\i]
	mla r2, r3, ip, r2
	.endr
	mov r0, r2
	bx lr	@ lathe-fact: reads r0
	.size dot, . - dot

@ Each trip needs the last, so the loop has no vector version.
@ expect in_loop: 1 x 8 stores: packed
	.global in_loop
	.type in_loop, %function
in_loop:
	@ lathe-fact: function
1:
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	ldrh r2, [r0, #\i]
	add r2, r2, r2, lsl #1
	strh r2, [r0, #\i]
	.endr
	ldr r0, [r0, #16]
	cmp r0, #0
	bne 1b
	bx lr	@ lathe-fact: reads
	.size in_loop, . - in_loop
