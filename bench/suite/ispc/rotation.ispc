/* ISPC warns against dividing varying integers, so this loops over rows and columns. */

#define COSINE 0.96f
#define SINE 0.28f

export void rotation(uniform const float image[], uniform float out[], uniform int height,
                     uniform int width)
{
    for (uniform int line = 0; line < height; line++)
        foreach (place = 0 ... width) {
            int i = line * width + place;
            float x = place - 0.5f * width, y = line - 0.5f * height;
            float u = COSINE * x - SINE * y + 0.5f * width;
            float v = SINE * x + COSINE * y + 0.5f * height;
            int column = (int)floor(u), row = (int)floor(v);
            float value = 0;
            if (column >= 0 && column < width - 1 && row >= 0 && row < height - 1) {
                float fu = u - column, fv = v - row;
                int at = row * width + column;
                float top = (1 - fu) * image[at] + fu * image[at + 1];
                float bottom = (1 - fu) * image[at + width] + fu * image[at + width + 1];
                value = (1 - fv) * top + fv * bottom;
            }
            out[i] = value;
        }
}
