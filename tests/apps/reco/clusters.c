#include "tests/apps/reco/run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAME, SIZE, XMIN, XMAX, YMIN, YMAX, X_MEAN, Y_MEAN, PEAK, TOTAL, COLUMNS };
enum { SIDE = 24, AREA = SIDE * SIDE, FRAMES = 40 };

START_TEST(corners_join_and_gaps_part)
{
    test_write("a", "0 0 1\n1 1 2\n2 0 3\n4 0 9\n");
    test_write("empty", "");
    test_write("b", "65535 7 4294967295\n65535 8 4294967295\n0 8 5\n65535 65535 1\n");
    ck_assert_str_eq(OUTPUT(RECO("clusters", "a", "empty", "b")), CLUSTERS_HEADER
                     "0,3,0,2,0,1,1.000000,0.333333,3,6\n"
                     "0,1,4,4,0,0,4.000000,0.000000,9,9\n"
                     "2,2,65535,65535,7,8,65535.000000,7.500000,4294967295,8589934590\n"
                     "2,1,0,0,8,8,0.000000,8.000000,5,5\n"
                     "2,1,65535,65535,65535,65535,65535.000000,65535.000000,1,1\n");
    ck_assert_str_eq(OUTPUT(RECO("clusters", "empty")), CLUSTERS_HEADER);
}
END_TEST

struct cuts {
    int threshold, min_size;
    double min_radius;
};

struct blob {
    int size, x[AREA], y[AREA], count[AREA];
};

static void flood(int (*image)[SIDE], int x, int y, int threshold, struct blob *blob)
{
    if (x < 0 || x >= SIDE || y < 0 || y >= SIDE || image[y][x] < threshold)
        return;
    blob->x[blob->size] = x;
    blob->y[blob->size] = y;
    blob->count[blob->size++] = image[y][x];
    image[y][x] = -1;
    for (int i = 0; i < 9; i++)
        flood(image, x + i % 3 - 1, y + i / 3 - 1, threshold, blob);
}

static void blob_print(FILE *out, int frame, const struct blob *blob, const struct cuts *cuts)
{
    int xmin = SIDE, xmax = 0, ymin = SIDE, ymax = 0, peak = 0, total = 0;
    double x = 0, y = 0, radius = 0;
    for (int i = 0; i < blob->size; i++) {
        xmin = MIN(xmin, blob->x[i]);
        xmax = MAX(xmax, blob->x[i]);
        ymin = MIN(ymin, blob->y[i]);
        ymax = MAX(ymax, blob->y[i]);
        peak = MAX(peak, blob->count[i]);
        total += blob->count[i];
        x += blob->x[i];
        y += blob->y[i];
    }
    for (int i = 0; i < blob->size; i++)
        radius = fmax(radius, hypot(blob->x[i] - x / blob->size, blob->y[i] - y / blob->size));
    if (blob->size >= cuts->min_size && radius >= cuts->min_radius)
        fprintf(out, "%d,%d,%d,%d,%d,%d,%.6f,%.6f,%d,%d\n", frame, blob->size, xmin, xmax, ymin,
                ymax, x / blob->size, y / blob->size, peak, total);
}

/* Frames go from empty to nearly full, and odd ones list their pixels out of order. */
START_TEST(random_frames_match_a_flood_fill)
{
    const struct cuts cuts = (struct cuts[]){{1, 1, 0}, {0, 1, 0}, {4, 3, 0}, {2, 1, 1.234}}[_i];
    uint64_t seed = 1;
    FILE *expected = fopen("expected", "we");
    fputs(CLUSTERS_HEADER, expected);
    for (int frame = 0; frame < FRAMES; frame++) {
        int image[SIDE][SIDE];
        FILE *file = fopen(test_format("frame%02d", frame), "we");
        for (int i = 0; i < AREA; i++) {
            const int at = frame % 2 ? i * 101 % AREA : i, x = at % SIDE, y = at / SIDE;
            const bool is_hit = (int)(test_random(&seed) % 50) < frame;
            image[y][x] = is_hit ? (int)(test_random(&seed) % 10) : -1;
            if (is_hit)
                fprintf(file, "%d %d %d\n", x, y, image[y][x]);
        }
        fclose(file);
        for (int at = 0; at < AREA; at++) {
            struct blob blob;
            blob.size = 0;
            flood(image, at % SIDE, at / SIDE, cuts.threshold, &blob);
            blob_print(expected, frame, &blob, &cuts);
        }
    }
    fclose(expected);
    const char *script =
        test_format("$0 clusters --batch 7 --threshold %d --min-size %d --min-radius %g frame*",
                    cuts.threshold, cuts.min_size, cuts.min_radius);
    assert_same_lines(OUTPUT(RECO_SHELL(script)), test_read("expected", NULL), script);
}
END_TEST

/* Lone pixels make four times the clusters that are allowed for at first. */
START_TEST(an_overflow_is_retried_and_loses_nothing)
{
    FILE *file = fopen("lone", "we");
    for (int i = 0; i < 1000; i++)
        fprintf(file, "%d 0 1\n", 2 * i);
    fclose(file);
    test_write("one", "5 5 5\n");
    const struct rows rows =
        rows_parse(OUTPUT(RECO("clusters", "--batch=1", test_format("--depth=%d", _i), "one",
                               "lone", "lone", "one")),
                   COLUMNS);
    ck_assert_uint_eq(rows.count, 2002);
    for (int i = 0; i < 2000; i++) {
        ck_assert_int_eq((int)rows.at[1 + i][FRAME], 1 + i / 1000);
        ck_assert_int_eq((int)rows.at[1 + i][XMIN], 2 * (i % 1000));
    }
    ck_assert_int_eq((int)rows.at[2001][FRAME], 3);
}
END_TEST

/* The teeth meet only in the last row, and the sum of x passes 2^32. */
START_TEST(a_comb_of_a_million_pixels_is_one_cluster)
{
    FILE *file = fopen("comb", "we");
    for (int y = 0; y < 33; y++)
        for (int x = 0; x < 65535; x += y < 32 ? 2 : 1)
            fprintf(file, "%d %d 1\n", x, y);
    fclose(file);
    test_write("one", "5 5 5\n");
    const int size = 32 * 32768 + 65535;
    const double y_mean = (32768.0 * (31 * 16) + 65535.0 * 32) / size;
    ck_assert_str_eq(OUTPUT(RECO("clusters", "comb", "one")),
                     test_format(CLUSTERS_HEADER "0,%d,0,65534,0,32,32767.000000,%.6f,1,%d\n"
                                                 "1,1,5,5,5,5,5.000000,5.000000,5,5\n",
                                 size, y_mean, size));
}
END_TEST

static struct rows timepix_cluster(const char *flags)
{
    setenv("FRAMES", data_path("timepix/frames"), 1);
    return rows_parse(
        OUTPUT(RECO_SHELL(test_format("$0 clusters --sensor 256x256 %s \"$FRAMES\"/*.txt", flags))),
        COLUMNS);
}

START_TEST(timepix_frames_hold_5873_clusters)
{
    const struct rows rows = timepix_cluster("");
    double pixels = 0, counts = 0;
    for (size_t i = 0; i < rows.count; i++) {
        pixels += rows.at[i][SIZE];
        counts += rows.at[i][TOTAL];
    }
    ck_assert_uint_eq(rows.count, 5873);
    ck_assert_int_eq((int)pixels, 38470);
    ck_assert_int_eq((int)counts, 1392273);
}
END_TEST

/* The authors' cuts leave out just the clusters whose radius is under 0.75. */
START_TEST(timepix_clusters_match_all_4071_published)
{
    const struct rows found = timepix_cluster("--min-radius 0.75");
    const struct rows published =
        rows_parse(test_read(data_path("timepix/published-clusters.csv"), NULL), PEAK);
    ck_assert_uint_eq(published.count, 4071);
    ck_assert_uint_eq(found.count, 4071);
    for (size_t i = 0; i < published.count; i++) {
        size_t j = 0;
        for (int same = 0; j < found.count; j++) {
            for (same = 0;
                 same < PEAK && fabs(found.at[j][SIZE + same] - published.at[i][same]) < 1.5e-6;)
                same++;
            if (same == PEAK)
                break;
        }
        ck_assert_msg(j < found.count, "published cluster %zu was not found", i);
        found.at[j][SIZE] = 0;
    }
}
END_TEST

TEST_GROUP(clusters)
{
    tcase_add_test(group, corners_join_and_gaps_part);
    tcase_add_loop_test(group, random_frames_match_a_flood_fill, 0, 4);
    tcase_add_loop_test(group, an_overflow_is_retried_and_loses_nothing, 1, 4);
    tcase_add_test(group, a_comb_of_a_million_pixels_is_one_cluster);
    add_data_test(group, timepix_frames_hold_5873_clusters);
    add_data_test(group, timepix_clusters_match_all_4071_published);
}
