# power9 -O2 --fast-math --no-frame-growth
# Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.abiversion 2
	.text

# vectorize/reduction.rs, `split`
	.p2align 2
	.global reduction_1
	.type reduction_1, @function
reduction_1:
1:
	sub 9, 7, 9
	bdnz 1b
	blr
	.size reduction_1, . - reduction_1
