// The layered sweep of a cone that may be split; see shadow/cascades/wide_cones.glsl. The running view has
// its middle and its lowest layer. All three layers of the holder take the place of its upper one.

#include "techniques/sweep/layered.glsl"

// Puts the holder in use. What lies under the cut is left out, as a coarse map would only fatten it.
Receiver above_the_cut(Receiver r, Layers cone, int holder) {
    r.least_rise = max(r.least_rise, OVERLAP * cone.cuts.x);
    return use_cascade(holder, r);
}

Layers layers_above(Receiver r, Layers cone, int holder) {
    int own = view_index;
    float tangent = cone.radii.x * texel_width, rise = cone.centre_rise.x;
    r = above_the_cut(r, cone, holder);
    Layers above = layers_of(r, Cone(tangent / texel_width, float(rise == 0.0), rise));
    use_view(own);
    return above;
}

// Both parts take turns in one loop, as llvmpipe would start a second walk even for cones that are whole.
void sweep_parts(Receiver r, Layers cone, int holder, inout Fan fan) {
    r.least_rise = max(r.least_rise, -r.height);
    bool is_split = holder < view_index;
    Layers above = layers_above(r, cone, min(holder, view_index));
    int own = view_index, own_first = !is_split ? UPPER : cone.radii.y > 0.0 ? MIDDLE : LOWEST;
    int parts = is_split && of_layer(cone.radii, own_first) > 0.0 ? 2 : 1;
    do {
        vec2 rim_point = rim_point_of(r, fan);
        uint hidden = 0u;
        int part = 0;
        do {
            Receiver there = r;
            Layers layered = cone;
            int first = own_first;
            if (is_split && part == 0) there = above_the_cut(r, cone, holder), layered = above, first = UPPER;
            hidden = hidden_in_layers(there, layered, first, fan, rim_point, hidden);
            use_view(own);
        } while (++part < parts && hidden != ALL_BITS);
        count_bits(r, fan, rim_point, hidden);
    } while (fan.number < fan.spokes);
}
