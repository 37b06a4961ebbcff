#pragma once

#include <complex>

// Without these, lapacke.h includes C's <complex.h>, whose macro I breaks C++ headers.
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>

#include <cblas.h>
#include <lapacke.h>
