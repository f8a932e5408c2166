export void mandelbrot(uniform int steps[], uniform int height, uniform int width)
{
    for (uniform int y = 0; y < height; y++)
        foreach (x = 0 ... width) {
            float cr = -2.0f + 3.0f * x / width;
            float ci = -1.0f + 2.0f * y / height;
            float zr = 0, zi = 0;
            int k;
            for (k = 0; k < LIMIT; k++) {
                if (zr * zr + zi * zi > 4.0f)
                    break;
                float next = zr * zr - zi * zi + cr;
                zi = 2.0f * zr * zi + ci;
                zr = next;
            }
            steps[y * width + x] = k;
        }
}
