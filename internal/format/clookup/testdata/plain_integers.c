// The same in integers. A Cortex-M0 cannot divide, so slopes are stored, with 16 bits after the point.
// The test defines ROWS, xs, ys and slopes.
void f(const int32_t *in, int32_t *out)
{
    const int32_t x = in[0];
    if (x <= xs[0]) { out[0] = ys[0]; return; }
    if (x >= xs[ROWS - 1]) { out[0] = ys[ROWS - 1]; return; }
    unsigned lo = 0, hi = ROWS - 1;
    while (hi - lo > 1) {
        const unsigned middle = (lo + hi) / 2;
        if (x >= xs[middle]) { lo = middle; } else { hi = middle; }
    }
    out[0] = ys[lo] + (((x - xs[lo]) * slopes[lo] + 0x8000) >> 16);
}
