// A controller of two states, as a search tree in a table. The test defines nodes and laws, from hinge's own tree.
// A node is {a, b, c, above, below}; a negative link is the complement of a law's number.
void f(const float *in, float *out)
{
    const float x = in[0], y = in[1];
    int at = 0;
    do {
        const struct node *n = &nodes[at];
        at = n->a * x + n->b * y >= n->c ? n->above : n->below;
    } while (at >= 0);
    const float *law = laws[~at];
    out[0] = law[0] * x + law[1] * y + law[2];
}
