// The triangles of scene/edge_on.py, as offsets from the eye.

layout(std140) uniform EdgeOnUniforms {
    float edge_on_count;
    vec4 edge_on_corners[96];
};
