// Panes multiply, so their optical depths add up, in any order.

vec3 optical_depth(vec3 passed) {
    return -log(max(passed, 1e-4));
}

vec3 passed_by(vec3 optical_depth) {
    return exp(-optical_depth);
}

// The mean of what reaches each depth of an even slab.
vec3 mean_within(vec3 optical_depth) {
    optical_depth += 1e-3;
    return (1.0 - passed_by(optical_depth)) / optical_depth;
}
