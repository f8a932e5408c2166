static const uniform float taps[] = {TAPS};

export void fir(uniform const float signal[], uniform float out[], uniform int n)
{
    foreach (i = 0 ... n) {
        float sum = 0;
        for (uniform int k = 0; k < LENGTH; k++)
            sum += taps[k] * signal[i + k];
        out[i] = sum;
    }
}
