// The plane on which a light's windows lie, for finding the receivers on it.

layout(std140) uniform PlaneUniforms {
    mat4 plane_from_offset;
    vec4 plane_bounds;    // of what the light can reach: left, bottom, right and top
    float fade_distance;  // from the camera, where shadows end
};
