@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ One stream is read a whole aligned block at a time, and needs no count.
@ expect length: vectorized
	.global length
	.type length, %function
length:
	@ lathe: returns r0
	mov r1, r0
1:
	ldrb r2, [r1], #1
	cmp r2, #0
	bne 1b
	subs r0, r1, r0
	bx lr
	.size length, . - length

@ The key is checked to be as narrow as an element, and the count bounds where the scalar loop resumes.
@ expect find: vectorized
	.global find
	.type find, %function
find:
	@ lathe: returns r0
	@ lathe: vectorize
1:
	ldrsh r3, [r0], #2
	cmp r3, r1
	it gt
	bxgt lr
	subs r2, #1
	bne 1b
	movs r0, #0
	bx lr
	.size find, . - find

@ Each of two streams stays within its block, and the lesser of two counts holds.
@ expect match: vectorized
	.global match
	.type match, %function
match:
	@ lathe: returns r0
	push {r4, r5, r6, lr}
	movs r3, #0
1:
	ldrb r4, [r0, r3]
	ldrb r5, [r1, r3]
	cmp r4, r5
	bne 9f
	adds r3, #1
	cmp r3, r2
	beq 9f
	cmp r3, #200
	bne 1b
9:
	mov r0, r3
	pop {r4, r5, r6, pc}
	.size match, . - match

@ The second array is read only in the lanes that have passed the first test.
@ expect staged: vectorized
	.global staged
	.type staged, %function
staged:
	@ lathe: returns r0
	@ lathe: vectorize
1:
	ldrb r2, [r0], #1
	cbz r2, 9f
	ldrb r3, [r1], #1
	cmp r2, r3
	beq 1b
9:
	bx lr
	.size staged, . - staged

@ So are stores and sums made.
@ expect copy_and_sum: vectorized
	.global copy_and_sum
	.type copy_and_sum, %function
copy_and_sum:
	@ lathe: returns r0
	@ lathe: vectorize
	movs r3, #0
1:
	ldrb r2, [r1], #1
	strb r2, [r0], #1
	add r3, r2
	cmp r2, #0
	bne 1b
	mov r0, r3
	bx lr
	.size copy_and_sum, . - copy_and_sum

@ Two counts make no search, and the scalar loop makes the last trip.
@ expect two_counts: vectorized
	.global two_counts
	.type two_counts, %function
two_counts:
	@ lathe: returns r0
1:
	ldrb ip, [r1], #1
	strb ip, [r0], #1
	subs r2, #1
	beq 9f
	subs r3, #1
	bne 1b
9:
	bx lr
	.size two_counts, . - two_counts

@ A search of words is likely over before vectors gain.
@ expect short: would not pay
	.global short
	.type short, %function
short:
	@ lathe: returns r0
1:
	ldr r2, [r0], #4
	ldr r3, [r1], #4
	cmp r2, r3
	beq 1b
	bx lr
	.size short, . - short

@ The peeled trips would be nearly all that there are.
@ expect up_to_a_word: would not pay
	.global up_to_a_word
	.type up_to_a_word, %function
up_to_a_word:
	@ lathe: returns r0
	and r3, r3, #3
	adds r3, #1
1:
	strb r1, [r0], #1
	subs r3, #1
	beq 9f
	subs r2, #1
	bne 1b
9:
	bx lr
	.size up_to_a_word, . - up_to_a_word

@ Lanes past the exit could hold any index.
@ expect look_up: could miss the table
	.global look_up
	.type look_up, %function
look_up:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	ldrb r2, [r1, r2]
	cmp r2, #0
	beq 9f
	subs r3, #1
	bne 1b
9:
	bx lr
	.size look_up, . - look_up

@ The first lane of the second load may be one that the scalar loop skips.
@ expect guarded: only under a condition
	.global guarded
	.type guarded, %function
guarded:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	adds r1, #1
	cbz r2, 2f
	ldrb r2, [r1]
	cbz r2, 9f
2:
	subs r3, #1
	bne 1b
9:
	bx lr
	.size guarded, . - guarded

@ Only rising neighbours are read ahead.
@ expect backward: does not move up its arrays
	.global backward
	.type backward, %function
backward:
	@ lathe: returns r0
1:
	ldrb r2, [r0, #-1]!
	cmp r2, #0
	beq 1b
	bx lr
	.size backward, . - backward

@ Blocks hold other numbers of each.
@ expect two_sizes: several sizes
	.global two_sizes
	.type two_sizes, %function
two_sizes:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	ldrh r3, [r1], #2
	cmp r2, r3
	beq 1b
	bx lr
	.size two_sizes, . - two_sizes

@ The stores advance faster, so only a count could show that they miss the loads.
@ expect widens: has no count
	.global widens
	.type widens, %function
widens:
	@ lathe: returns r0
1:
	ldrb r2, [r1], #1
	strh r2, [r0], #2
	cmp r2, #0
	bne 1b
	bx lr
	.size widens, . - widens

@ The last trip may leave before its store.
@ expect one_place: one address
	.global one_place
	.type one_place, %function
one_place:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	cbz r2, 9f
	strb r2, [r1]
	b 1b
9:
	bx lr
	.size one_place, . - one_place

@ A test reads the running total.
@ expect until_full: needs the last one's r3
	.global until_full
	.type until_full, %function
until_full:
	@ lathe: returns r0
	movs r3, #0
1:
	ldrb r2, [r0], #1
	add r3, r2
	cmp r3, r1
	bhi 9f
	cmp r2, #0
	bne 1b
9:
	bx lr
	.size until_full, . - until_full

@ A peeled trip may have changed the pointer, and the next one may leave before it follows it.
@ expect indirect: no known bounds
	.global indirect
	.type indirect, %function
indirect:
	@ lathe: returns r0
1:
	ldrb r3, [r0], #1
	cbz r3, 9f
	ldr r3, [r2]
	ldrb r3, [r3]
	strb r3, [r1], #1
	b 1b
9:
	bx lr
	.size indirect, . - indirect

@ Idle lanes would count too.
@ expect greatest: a total that is no sum
	.global greatest
	.type greatest, %function
greatest:
	@ lathe: returns r0
	movs r3, #0
1:
	ldrb r2, [r0], #1
	orrs r3, r2
	cmp r2, #0
	bne 1b
	mov r0, r3
	bx lr
	.size greatest, . - greatest

@ A vector of counters steps by all its lanes.
@ expect numbers: a counter in a loop
	.global numbers
	.type numbers, %function
numbers:
	@ lathe: returns r0
	movs r3, #0
1:
	ldrb r2, [r0, r3]
	strb r3, [r1, r3]
	adds r3, #1
	cmp r2, #0
	bne 1b
	bx lr
	.size numbers, . - numbers

@ It has no exit at all.
@ expect for_ever: no exit is tested
	.global for_ever
	.type for_ever, %function
for_ever:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	adds r1, #1
	cbz r2, 2f
	strb r2, [r1]
2:
	b 1b
	.size for_ever, . - for_ever

@ A list is no array.
@ expect list: walks through no array
	.global list
	.type list, %function
list:
	@ lathe: returns r0
1:
	ldr r0, [r0]
	cbz r0, 9f
	subs r1, #1
	bne 1b
9:
	bx lr
	.size list, . - list

@ A hardware loop's end cannot branch forward.
@ expect hardware: cannot be copied
	.global hardware
	.type hardware, %function
hardware:
	@ lathe: returns r0
	push {r4, lr}
	dls lr, r1
1:
	ldrb r2, [r0], #1
	cbz r2, 9f
	le lr, 1b
9:
	pop {r4, pc}
	.size hardware, . - hardware

@ Nor is a long trip worth a copy.
@ expect long_trip: too long to copy
	.global long_trip
	.type long_trip, %function
long_trip:
	@ lathe: returns r0
1:
	ldrb r2, [r0], #1
	cbz r2, 2f
	b 3f
2:
	bx lr
3:
	.rept 64
	adds r3, #1
	.endr
	subs r1, #1
	bne 1b
	mov r0, r3
	bx lr
	.size long_trip, . - long_trip
