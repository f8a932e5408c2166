export void kmeans(uniform const float points[], uniform const float centres[],
                   uniform int labels[], uniform int n, uniform int clusters)
{
    foreach (i = 0 ... n) {
        float best = 0x1.fffffep127;
        int label = 0;
        for (uniform int c = 0; c < clusters; c++) {
            float distance = 0;
            for (uniform int k = 0; k < DIMENSIONS; k++) {
                float difference = points[i * DIMENSIONS + k] - centres[c * DIMENSIONS + k];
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
