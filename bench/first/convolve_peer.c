/* The benchmark's convolution in plain C, with every constant written in. It is linked in as the
 * OpenMP peer, and compiled at run time, without OpenMP, as the `cc` peer. */
#ifndef SIDE
#define SIDE 1024
#endif

extern const float peer_taps[25];
void peer_convolve(const float *restrict src, float *restrict dst);

const float peer_taps[25] = {0.011F, 0.023F, 0.031F, 0.021F, 0.013F, 0.027F, 0.053F, 0.071F, 0.051F,
                             0.029F, 0.033F, 0.073F, 0.107F, 0.075F, 0.035F, 0.025F, 0.055F, 0.077F,
                             0.057F, 0.019F, 0.015F, 0.017F, 0.037F, 0.039F, 0.009F};

void peer_convolve(const float *restrict src, float *restrict dst)
{
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
    for (int y = 0; y < SIDE - 4; y++)
        for (int x = 0; x < SIDE - 4; x++) {
            float sum = 0;
            for (int j = 0; j < 5; j++)
                for (int i = 0; i < 5; i++)
                    sum += src[(y + j) * SIDE + x + i] * peer_taps[j * 5 + i];
            dst[y * SIDE + x] = sum;
        }
}
