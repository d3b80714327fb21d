// A map of two or three inputs: bisect each axis, then interpolate on the same simplices as hinge.
// The test defines AXES, values, and for each axis K its lines axisK, their number LINESK and STRIDEK.
static inline unsigned locate(const float *axis, unsigned lines, float x, float *fraction)
{
    if (x <= axis[0]) { *fraction = 0; return 0; }
    if (x >= axis[lines - 1]) { *fraction = 1; return lines - 2; }
    unsigned lo = 0, hi = lines - 1;
    while (hi - lo > 1) {
        const unsigned middle = (lo + hi) / 2;
        if (x >= axis[middle]) { lo = middle; } else { hi = middle; }
    }
    *fraction = (x - axis[lo]) / (axis[lo + 1] - axis[lo]);
    return lo;
}

#define ORDER(f, s, g, t) if (f < g) { const float h = f; const unsigned u = s; f = g; s = t; g = h; t = u; }

void f(const float *in, float *out)
{
    float a, b;
    unsigned s = STRIDE0, t = STRIDE1;
    const float *v = values + s * locate(axis0, LINES0, in[0], &a) + t * locate(axis1, LINES1, in[1], &b);
    ORDER(a, s, b, t)
#if AXES == 2
    out[0] = v[0] + a * (v[s] - v[0]) + b * (v[s + t] - v[s]);
#else
    float c;
    unsigned r = STRIDE2;
    v += r * locate(axis2, LINES2, in[2], &c);
    ORDER(b, t, c, r)
    ORDER(a, s, b, t)
    out[0] = v[0] + a * (v[s] - v[0]) + b * (v[s + t] - v[s]) + c * (v[s + t + r] - v[s + t]);
#endif
}
