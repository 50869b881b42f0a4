# power9 -O2 --fast-math
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.abiversion 2
	.text

# target/power/vector/totals.rs, `accumulate`
	.p2align 2
	.global totals_1
	.type totals_1, @function
totals_1:
	mtctr 6
1:
	lfsu 2,4(5)
	fmadds 1,0,2,1
	bdnz 1b
	blr
	.size totals_1, . - totals_1
