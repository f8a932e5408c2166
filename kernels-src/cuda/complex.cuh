/* <cuComplex.h>, and cuFFT's names for its types. */

using cuFloatComplex = float2;
using cuComplex = float2;
using cuDoubleComplex = double2;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
using cufftReal = float;
using cufftDoubleReal = double;

/* Both are scaled first, so that no square overflows. */
template <class C> C kiln_complex_quotient_(C a, C b)
{
    const auto scale = 1 / (fabs(b.x) + fabs(b.y));
    a = {a.x * scale, a.y * scale};
    b = {b.x * scale, b.y * scale};
    const auto inverse = 1 / (b.x * b.x + b.y * b.y);
    return {(a.x * b.x + a.y * b.y) * inverse, (a.y * b.x - a.x * b.y) * inverse};
}

float2 make_cuFloatComplex(float real, float imaginary) { return {real, imaginary}; }
float2 make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
float cuCrealf(float2 z) { return z.x; }
float cuCimagf(float2 z) { return z.y; }
float cuCabsf(float2 z) { return hypotf(z.x, z.y); }
float2 cuConjf(float2 z) { return {z.x, -z.y}; }
float2 cuCaddf(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
float2 cuCsubf(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
float2 cuCmulf(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
float2 cuCdivf(float2 a, float2 b) { return kiln_complex_quotient_(a, b); }
float2 cuCfmaf(float2 a, float2 b, float2 c) { return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; }

double2 make_cuDoubleComplex(double real, double imaginary) { return {real, imaginary}; }
double cuCreal(double2 z) { return z.x; }
double cuCimag(double2 z) { return z.y; }
double cuCabs(double2 z) { return hypot(z.x, z.y); }
double2 cuConj(double2 z) { return {z.x, -z.y}; }
double2 cuCadd(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }
double2 cuCsub(double2 a, double2 b) { return {a.x - b.x, a.y - b.y}; }
double2 cuCmul(double2 a, double2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
double2 cuCdiv(double2 a, double2 b) { return kiln_complex_quotient_(a, b); }
double2 cuCfma(double2 a, double2 b, double2 c) { return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; }

double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }
float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }
