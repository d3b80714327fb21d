// A table as an engineer writes it: clamp, bisect, interpolate. The test defines ROWS, xs and ys.
void f(const float *in, float *out)
{
    const float x = in[0];
    if (x <= xs[0]) { out[0] = ys[0]; return; }
    if (x >= xs[ROWS - 1]) { out[0] = ys[ROWS - 1]; return; }
    unsigned lo = 0, hi = ROWS - 1;
    while (hi - lo > 1) {
        const unsigned middle = (lo + hi) / 2;
        if (x >= xs[middle]) { lo = middle; } else { hi = middle; }
    }
    out[0] = ys[lo] + (x - xs[lo]) * (ys[lo + 1] - ys[lo]) / (xs[lo + 1] - xs[lo]);
}
