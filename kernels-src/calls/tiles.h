/* The sizes that the host shares with the kernels of this folder. A tile is one block's job. */
#ifndef KILN_LIBRARY_TILES_H
#define KILN_LIBRARY_TILES_H

#define CHAIN_THREADS 256
#define CHAIN_ROUNDS 12 /* in each of which a thread takes 16 bytes of sums */
#define CHAIN_TILE(sum_bytes) (CHAIN_THREADS * CHAIN_ROUNDS * (16 / (sum_bytes)))

#define DIGITS 256
#define SORT_THREADS DIGITS
/* As many keys as fit into 48 KiB of shared memory, beside their counts. */
#define SORT_TILE(key_bytes, word_bytes)                                                           \
    (SORT_THREADS * ((key_bytes) > 4 || (word_bytes) > 4 ? 15 : 30))

#endif
