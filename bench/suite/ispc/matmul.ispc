export void matmul(uniform const float a[], uniform const float b[], uniform float c[],
                   uniform int m, uniform int n, uniform int k)
{
    for (uniform int row = 0; row < m; row++)
        foreach (column = 0 ... n) {
            float sum = 0;
            for (uniform int j = 0; j < k; j++)
                sum += a[row * k + j] * b[j * n + column];
            c[row * n + column] = sum;
        }
}
