export void matvec(uniform const float a[], uniform const float x[], uniform float y[],
                   uniform int rows, uniform int columns)
{
    foreach (row = 0 ... rows) {
        float sum = 0;
        for (uniform int j = 0; j < columns; j++)
            sum += a[row * columns + j] * x[j];
        y[row] = sum;
    }
}
