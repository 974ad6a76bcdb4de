// Stands in for gpu/splat.vert in the porting kit, as Direct3D's points have no size.

uniform float clip_up;

out vec2 away;  // from the disc's centre, in radii
out vec4 value;

// Each disc lies within one clockwise triangle.
void main() {
    Splat point = splat(gl_VertexID / 3);
    away = 2.0 * direction(-2.0 * PI / 3.0 * float(gl_VertexID % 3));
    vec2 centre = (2.0 * point.uv - 1.0) * vec2(1.0, clip_up);
    gl_Position = vec4(centre + 2.0 * point.radius * away * target_texel, 0.0, 1.0);
    value = point.value;
}
