// What a draw of the scene needs. The world is moved so that its origin lies near the camera.

layout(std140) uniform DrawUniforms {
    mat4 clip_from_world;
    vec3 eye;
    float time;
    float leaf_threshold;  // the user's; at 0.5 it leaves a material's cutoff as it is
};
