// The lattice of probes; see shadows/bounce/lattice.py.

layout(std140) uniform ProbeUniforms {
    vec3 lattice_focus;     // as an offset from the eye
    float lattice_scale;    // in metres
    vec3 lattice_start;
    float lattice_density;
    vec3 lattice_shape;
    bool has_probes;        // false in the viewer, until the first rays are traced
};
