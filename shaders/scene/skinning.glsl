// Linear blend skinning.

#if SKINNED
uniform sampler2D joint_palette;  // one row of four columns for each joint's model_from_mesh

in vec4 in_joints, in_weights;

mat4 joint(float number) {
    mat4 matrix;
    for (int column = 0; column < 4; column++) {
        matrix[column] = texelFetch(joint_palette, ivec2(column, number), 0);
    }
    return matrix;
}

mat4 skin() {
    mat4 blend = mat4(0.0);
    for (int i = 0; i < 4; i++) blend += in_weights[i] * joint(in_joints[i]);
    return blend;
}
#else
mat4 skin() { return mat4(1.0); }
#endif
