/* Eight-neighbour clustering of one frame, by union-find over its sorted hits. */
#ifndef KILN_RECO_CLUSTER_H
#define KILN_RECO_CLUSTER_H

enum {
    NO_CLUSTER = -1,
    ROW_STRIDE = 65538 /* wider than a row, so that the ends of two rows are not neighbours */
};

static inline int64_t pixel_key(const struct pixel *pixel)
{
    return (int64_t)pixel->y * ROW_STRIDE + pixel->x;
}

static inline int32_t root_find(int32_t *parent, int32_t i)
{
    while (parent[i] != i) {
        parent[i] = parent[parent[i]];
        i = parent[i];
    }
    return i;
}

/* Gives each pixel a parent that is no later than itself, so a root is a cluster's first pixel. */
static inline void pixels_link(const struct pixel *pixels, int32_t count, uint32_t threshold,
                               int32_t *parent)
{
    int32_t above = 0; /* trails one row behind */
    int64_t previous = -2;
    for (int32_t i = 0; i < count; i++) {
        if (pixels[i].count < threshold) {
            parent[i] = NO_CLUSTER;
            continue;
        }
        const int64_t key = pixel_key(&pixels[i]);
        int32_t root = key == previous + 1 ? parent[i - 1] : i;
        previous = key;
        while (pixel_key(&pixels[above]) < key - ROW_STRIDE - 1)
            above++;
        for (int32_t j = above; pixel_key(&pixels[j]) <= key - ROW_STRIDE + 1; j++) {
            if (parent[j] == NO_CLUSTER)
                continue;
            const int32_t other = root_find(parent, j);
            const int32_t least = other < root ? other : root;
            parent[other] = least;
            parent[root] = least;
            root = least;
        }
        parent[i] = root;
    }
}

static inline void cluster_start(struct cluster *cluster, const struct pixel *pixel)
{
    cluster->sum_x = cluster->xmin = cluster->xmax = pixel->x;
    cluster->sum_y = cluster->ymin = cluster->ymax = pixel->y;
    cluster->total = cluster->peak = pixel->count;
    cluster->size = 1;
}

static inline void cluster_add(struct cluster *cluster, const struct pixel *pixel)
{
    cluster->sum_x += pixel->x;
    cluster->sum_y += pixel->y;
    cluster->total += pixel->count;
    cluster->size++;
    cluster->peak = pixel->count > cluster->peak ? pixel->count : cluster->peak;
    cluster->xmin = pixel->x < cluster->xmin ? pixel->x : cluster->xmin;
    cluster->xmax = pixel->x > cluster->xmax ? pixel->x : cluster->xmax;
    cluster->ymax = pixel->y;
}

/* Replaces each parent by the number of the pixel's cluster, and returns how many there are. */
static inline int32_t clusters_measure(const struct pixel *pixels, int32_t count, int32_t *label,
                                       struct cluster *clusters)
{
    int32_t found = 0;
    for (int32_t i = 0; i < count; i++) {
        if (label[i] == i) {
            label[i] = found;
            cluster_start(&clusters[found++], &pixels[i]);
        } else if (label[i] != NO_CLUSTER) {
            label[i] = label[label[i]];
            cluster_add(&clusters[label[i]], &pixels[i]);
        }
    }
    return found;
}

/* Whether the pixel is at least `radius` from the cluster's mean. Both sides are scaled by the
 * size, which keeps the offsets exact. */
static inline bool pixel_is_far(const struct pixel *pixel, const struct cluster *cluster,
                                double radius)
{
    const double size = (double)cluster->size, reach = radius * size;
    const double dx = size * pixel->x - (double)(int64_t)cluster->sum_x;
    const double dy = size * pixel->y - (double)(int64_t)cluster->sum_y;
    return dx * dx + dy * dy >= reach * reach;
}

/* Returns the number of clusters that pass the cuts. Each array has room for `count` elements, and
 * `label` and `wide` are scratch. */
static inline int32_t frame_cluster(const struct pixel *pixels, int32_t count,
                                    const struct cluster_cuts *cuts, int32_t *label, uint8_t *wide,
                                    struct cluster *clusters)
{
    pixels_link(pixels, count, cuts->threshold, label);
    const int32_t found = clusters_measure(pixels, count, label, clusters);
    if (cuts->min_size <= 1 && cuts->min_radius <= 0)
        return found;

    for (int32_t c = 0; c < found; c++)
        wide[c] = 0;
    for (int32_t i = 0; i < count; i++)
        if (label[i] != NO_CLUSTER &&
            pixel_is_far(&pixels[i], &clusters[label[i]], cuts->min_radius))
            wide[label[i]] = 1;
    int32_t kept = 0;
    for (int32_t c = 0; c < found; c++)
        if (wide[c] && clusters[c].size >= cuts->min_size)
            clusters[kept++] = clusters[c];
    return kept;
}

#endif
