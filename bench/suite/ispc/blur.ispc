static const uniform float weights[] = {WEIGHTS};

export void blur(uniform const float image[], uniform float out[], uniform int height,
                 uniform int width)
{
    for (uniform int y = 0; y < height; y++)
        foreach (x = 0 ... width) {
            float sum = 0;
            for (uniform int dy = -RADIUS; dy <= RADIUS; dy++)
                for (uniform int dx = -RADIUS; dx <= RADIUS; dx++) {
                    uniform int row = clamp(y + dy, 0, height - 1);
                    int column = clamp(x + dx, 0, width - 1);
                    sum += weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS] *
                           image[row * width + column];
                }
            out[y * width + x] = sum;
        }
}
