# How a file of the core is compiled, for the extension and for the core's own tests.
# Only the engine may fuse multiply and add, so that all else gives the same bits on every processor.
core_cflags = -O3 -fno-math-errno -fno-trapping-math \
	-ffp-contract=$(if $(findstring /engine/,$1),fast,off)
