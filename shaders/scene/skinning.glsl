// Linear blend skinning. Pose 0 is this frame's, and pose 1 the last one's.

#if SKINNED
uniform sampler2D joint_palette;  // a row for each joint: four columns of model_from_mesh for each pose

in vec4 in_joints, in_weights;

mat4 joint(float number, int pose) {
    mat4 matrix;
    for (int column = 0; column < 4; column++) {
        matrix[column] = texelFetch(joint_palette, ivec2(4 * pose + column, number), 0);
    }
    return matrix;
}

mat4 skin(int pose) {
    mat4 blend = mat4(0.0);
    for (int i = 0; i < 4; i++) blend += in_weights[i] * joint(in_joints[i], pose);
    return blend;
}
#else
mat4 skin(int pose) { return mat4(1.0); }
#endif
