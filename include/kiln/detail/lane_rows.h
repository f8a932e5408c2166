/* Tiles, for a loop in which each lane walks along a row of its own. It follows lanes.h. Not for
 * users.
 *
 * A tile has up to KILN_LANES_ vectors, one for each round. `rows` has each lane's address, and
 * `done` counts the elements before the tile. */
#ifndef KILN_DETAIL_LANE_ROWS_H
#define KILN_DETAIL_LANE_ROWS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names */

#define KILN_FOR_TILES_(name, rounds) \
    for (unsigned long name##_done = 0, name##_count; \
         (name##_count = rounds - name##_done < KILN_LANES_ ? rounds - name##_done : KILN_LANES_); \
         name##_done += name##_count)
#define KILN_FOR_ROUNDS_(name) for (unsigned long name##_round = 0; name##_round < name##_count; name##_round++)

#define KILN_ZIP_(lane, bits, half) ((half) * KILN_COUNT##bits##_ + (lane)) / 2 + (lane) % 2 * KILN_COUNT##bits##_
#define KILN_FOR_SIDE_(i, count) KILN_UNROLL_(16) for (int i = 0; i < (count); i++)

/* Zipping the first half of the vectors with the second, once for each bit of a lane's number. */
#define KILN_TRANSPOSING_(bits) \
    KILN_LANE_ void kiln_transpose##bits##_(kiln_vi##bits##_ *square) \
    { \
        KILN_FOR_SIDE_(pass, __builtin_ctz(KILN_COUNT##bits##_)) { \
            kiln_vi##bits##_ zipped[KILN_COUNT##bits##_]; \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_ / 2) { \
                const kiln_vi##bits##_ a = square[i], b = square[i + KILN_COUNT##bits##_ / 2]; \
                zipped[2 * i] = KILN_SHUFFLE_(kiln_vi##bits##_, a, b, KILN_EACH##bits##_(KILN_ZIP_, bits, 0)); \
                zipped[2 * i + 1] = KILN_SHUFFLE_(kiln_vi##bits##_, a, b, KILN_EACH##bits##_(KILN_ZIP_, bits, 1)); \
            } \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_) square[i] = zipped[i]; \
        } \
    }
KILN_TRANSPOSING_(32) KILN_TRANSPOSING_(64)

#ifdef __clang__
#define KILN_MOVER_ __attribute__((__noinline__, __unused__, __min_vector_width__(KILN_LANES_ * 32))) static
#else
#define KILN_MOVER_ __attribute__((__noinline__, __noclone__, __unused__)) static
#endif
#define KILN_FOR_SQUARES_(bits) for (long first = 0; first < count; first += KILN_COUNT##bits##_)
#define KILN_WITHIN_(bits) kiln_less_i##bits##_(kiln_iota##bits##_, kiln_all_i##bits##_(count - first))
#define KILN_MOVING_(bytes, t, bits, widen, narrow) \
    KILN_MOVER_ void kiln_take_rows_##bytes##_(kiln_vi##bits##_ *tile, const unsigned long *rows, long done, long count, unsigned on) \
    { \
        KILN_FOR_SQUARES_(bits) { \
            kiln_vi##bits##_ square[KILN_COUNT##bits##_]; \
            const kiln_vm##bits##_ within = KILN_WITHIN_(bits), none = {0}; \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_) \
                square[i] = widen(kiln_read_##t##_((const char *)(rows[i] + (done + first) * bytes), on >> i & 1 ? within : none)); \
            kiln_transpose##bits##_(square); \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_) tile[first + i] = square[i]; \
        } \
    } \
    KILN_MOVER_ void kiln_put_rows_##bytes##_(const kiln_vi##bits##_ *tile, const unsigned long *rows, long done, long count, unsigned on) \
    { \
        KILN_FOR_SQUARES_(bits) { \
            kiln_vi##bits##_ square[KILN_COUNT##bits##_]; \
            const kiln_vm##bits##_ within = KILN_WITHIN_(bits); \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_) square[i] = tile[first + i]; \
            kiln_transpose##bits##_(square); \
            KILN_FOR_SIDE_(i, KILN_COUNT##bits##_) \
                if (on >> i & 1) \
                    kiln_write_##t##_((char *)(rows[i] + (done + first) * bytes), narrow(square[i]), within); \
        } \
    }
KILN_MOVING_(1, u8, 32, kiln_widen_u8_, kiln_narrow_u8_)
KILN_MOVING_(2, u16, 32, kiln_widen_u16_, kiln_narrow_u16_)
KILN_MOVING_(4, i32, 32, , )
KILN_MOVING_(8, i64, 64, , )

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
