// Places the points of a pass that scatters. The pass defines `Splat splat(int number)`.

flat out vec4 value;

void main() {
    Splat point = splat(gl_VertexID);
    gl_Position = vec4(point.radius > 0.0 ? 2.0 * point.uv - 1.0 : vec2(-9.0), 0.0, 1.0);
    gl_PointSize = max(2.0 * point.radius, 1.0);
    value = point.value;
}
