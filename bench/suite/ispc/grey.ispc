export void grey(uniform const uint8 rgb[], uniform uint8 out[], uniform int n)
{
    foreach (i = 0 ... n) {
        int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        out[i] = (77 * r + 150 * g + 29 * b + 128) >> 8;
    }
}
