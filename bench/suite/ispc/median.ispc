export void median(uniform const float image[], uniform float out[], uniform int height,
                   uniform int width)
{
    for (uniform int y = 0; y < height - 2; y++)
        foreach (x = 0 ... width - 2) {
            float window[9];
            for (uniform int dy = 0; dy < 3; dy++)
                for (uniform int dx = 0; dx < 3; dx++)
                    window[dy * 3 + dx] = image[(y + dy) * width + x + dx];
            for (uniform int a = 0; a < 5; a++)
                for (uniform int b = a + 1; b < 9; b++)
                    if (window[b] < window[a]) {
                        float swapped = window[a];
                        window[a] = window[b];
                        window[b] = swapped;
                    }
            out[(y + 1) * width + x + 1] = window[4];
        }
}
