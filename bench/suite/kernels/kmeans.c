/* The step of k-means that gives each point its nearest centre. */
#include <kiln/kernel.h>

KILN_PARAMS(KILN_SCALAR(int, dimensions, 8))

KILN_KERNEL(kmeans, KILN_IN(float, points), KILN_IN(float, centres), KILN_OUT(int, labels),
            KILN_VAL(int, n), KILN_VAL(int, clusters))
{
    int d = KILN_PARAM(dimensions);
    KILN_FOR(i, n) {
        float best = FLT_MAX;
        int label = 0;
        for (int c = 0; c < clusters; c++) {
            float distance = 0;
            for (int k = 0; k < d; k++) {
                float difference = points[i * d + k] - centres[c * d + k];
                distance += difference * difference;
            }
            if (distance < best) {
                best = distance;
                label = c;
            }
        }
        labels[i] = label;
    }
}
