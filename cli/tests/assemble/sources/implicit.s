	.syntax unified
start:	moveq r0, #1
	movne r0, #2
	addeq r1, r2
	addeq r1, #1
	subeq r1, #1
	movgt r0, r1
1:	movgt r0, r2
	bxle lr
	movgt r0, r3
	it lt
	movlt r0, r1
	beq 1b
