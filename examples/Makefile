# Builds the examples against an installed Kiln. Run them in this folder.
CFLAGS ?= -O2 -Wall
MPICC ?= mpicc
CPPFLAGS += $(shell pkg-config --cflags kiln)
LDLIBS += $(shell pkg-config --libs kiln)

all: axpy_host toggle double_buffer chain

toggle: toggle.c axpy_embedded.c

axpy_embedded.c: axpy.c
	kiln embed $< -o $@ --name axpy_program

ranks: CC = $(MPICC)

clean:
	rm -f axpy_host toggle double_buffer chain ranks axpy_embedded.c

.PHONY: all clean
