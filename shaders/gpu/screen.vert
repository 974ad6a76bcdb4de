// One triangle that covers the target. It is clockwise, which Direct3D does not cull.

void main() {
    gl_Position = vec4(gl_VertexID == 2 ? 3.0 : -1.0, gl_VertexID == 1 ? 3.0 : -1.0, 0.0, 1.0);
}
