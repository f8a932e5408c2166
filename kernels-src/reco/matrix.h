/* Vectors and matrices over the two transverse axes, by value, so that they stay in registers. */
#ifndef KILN_RECO_MATRIX_H
#define KILN_RECO_MATRIX_H

/* A loop with a call left in it does not vectorise. */
#if defined(__GNUC__) && !defined(__TINYC__)
#define INLINED static inline __attribute__((always_inline))
#else
#define INLINED static inline
#endif

struct vector {
    double y, z;
};

struct matrix {
    double yy, yz, zy, zz;
};

INLINED struct vector vector_of(double y, double z)
{
    const struct vector v = {y, z};
    return v;
}

INLINED struct vector vector_add(struct vector u, struct vector v)
{
    return vector_of(u.y + v.y, u.z + v.z);
}

INLINED struct vector vector_subtract(struct vector u, struct vector v)
{
    return vector_of(u.y - v.y, u.z - v.z);
}

INLINED struct matrix matrix_of(double yy, double yz, double zy, double zz)
{
    const struct matrix m = {yy, yz, zy, zz};
    return m;
}

INLINED struct matrix matrix_add(struct matrix a, struct matrix b)
{
    return matrix_of(a.yy + b.yy, a.yz + b.yz, a.zy + b.zy, a.zz + b.zz);
}

INLINED struct matrix matrix_scale(double factor, struct matrix a)
{
    return matrix_of(factor * a.yy, factor * a.yz, factor * a.zy, factor * a.zz);
}

INLINED struct matrix matrix_transpose(struct matrix a)
{
    return matrix_of(a.yy, a.zy, a.yz, a.zz);
}

INLINED struct vector matrix_apply(struct matrix a, struct vector v)
{
    return vector_of(a.yy * v.y + a.yz * v.z, a.zy * v.y + a.zz * v.z);
}

INLINED struct matrix matrix_multiply(struct matrix a, struct matrix b)
{
    return matrix_of(a.yy * b.yy + a.yz * b.zy, a.yy * b.yz + a.yz * b.zz,
                     a.zy * b.yy + a.zz * b.zy, a.zy * b.yz + a.zz * b.zz);
}

/* sum + a b */
INLINED struct matrix matrix_add_product(struct matrix sum, struct matrix a, struct matrix b)
{
    return matrix_add(sum, matrix_multiply(a, b));
}

/* These two take a symmetric matrix, and do not read `zy`. */

INLINED struct matrix symmetric_invert(struct matrix a)
{
    const double scale = 1.0 / (a.yy * a.zz - a.yz * a.yz), off = -(a.yz * scale);
    return matrix_of(a.zz * scale, off, off, a.yy * scale);
}

INLINED struct matrix symmetric_mirror(struct matrix a)
{
    return matrix_of(a.yy, a.yz, a.yz, a.zz);
}

#endif
