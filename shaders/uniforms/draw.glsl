// What a draw of the scene needs. The world is moved so that its origin lies near the camera.

struct Projection {
    mat4 clip_from_world;
};

layout(std140) uniform DrawUniforms {
    mat4 last_pixel_from_world;  // the camera's, for motion vectors
    vec3 eye;
    float leaf_threshold;        // the user's; at 0.5 it leaves a material's cutoff as it is
    Projection projections[8];   // one for each view
};
