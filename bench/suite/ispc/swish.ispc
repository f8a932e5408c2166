export void swish(uniform const float x[], uniform float y[], uniform int n)
{
    foreach (i = 0 ... n) {
        y[i] = x[i] / (1.0f + exp(-x[i]));
    }
}
