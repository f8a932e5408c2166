export void spmv(uniform const int starts[], uniform const int columns[],
                 uniform const float values[], uniform const float x[], uniform float y[],
                 uniform int rows)
{
    foreach (row = 0 ... rows) {
        float sum = 0;
        int end = starts[row + 1];
        for (int j = starts[row]; j < end; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}
