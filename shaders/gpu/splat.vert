// Places the points of a pass that scatters. The pass defines `Splat splat(int number)`.

#include "gpu/place.glsl"

out vec4 value;

void main() {
    use_view(int(first_view) + gl_InstanceID);
    Splat point = splat(gl_VertexID);
    place(vec4(2.0 * point.uv - 1.0, 0.0, 1.0));
    if (!(point.radius > 0.0) || point.uv != clamp(point.uv, 0.0, 1.0)) gl_Position.x = -9.0;
    gl_PointSize = max(2.0 * point.radius, 1.0);
    value = point.value;
}
