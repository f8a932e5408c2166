static const uniform float coefficients[] = {COEFFICIENTS};

export void polynomial(uniform const float x[], uniform float y[], uniform int n)
{
    foreach (i = 0 ... n) {
        float sum = coefficients[DEGREE];
        for (uniform int k = DEGREE - 1; k >= 0; k--)
            sum = sum * x[i] + coefficients[k];
        y[i] = sum;
    }
}
