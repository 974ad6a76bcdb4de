// The light's shape as a receiver sees it in the map: a linear map of the unit disc or square. It
// lies inside the unit disc, so every bound on a penumbra's radius holds for every shape.
#include "shadow/disc.glsl"
#include "uniforms/map.glsl"

const float THINNEST = 1.0 / 32.0;  // of the radius: a flood takes a thinner rectangle as this wide

// Of the angle from a perspective map's axis.
vec2 tangent_at(vec2 position) {
    return corner_tangents + texel_width * position;
}

// `depth` is the point's distance along the map's axis, in metres.
mat2 outline_at(vec2 position, float depth) {
    // A sphere's outline faces the ray, so at a tangent p it is sqrt(1 + p^2) times as long as wide.
    vec2 p = sphere_radius > 0.0 ? tangent_at(position) : vec2(0.0);
    mat2 stretch = mat2(1.0) + outerProduct(p, p) / (1.0 + sqrt(1.0 + dot(p, p)));
    // From close by, the cone that touches a sphere is wider than the one round its equator.
    float sine_squared = sphere_radius * sphere_radius / (depth * depth * (1.0 + dot(p, p)));
    return mat2(outline_axes) * stretch * inversesqrt(max(1.0 - sine_squared, 0.5));
}

// That outline is tilted against the map, so its point x is seen at x / (1 + dot(lean, x)).
vec2 lean_at(vec2 position, float depth) {
    const float MEAN_RADIUS = 0.75;  // a whole spoke is scaled as its points at this radius are
    vec2 p = tangent_at(position);
    return MEAN_RADIUS * sphere_radius * p / max(outline_axes.x * depth * (1.0 + dot(p, p)), 1e-20);
}

#if SHAPED
// The point of the light's rim on the spoke with this `heading`. Equal angles are equal areas.
vec2 rim(mat2 outline, vec2 heading) {
    // Shirley and Chiu's concentric map. The parabola is within 0.005 of atan(t) * 4 / pi.
    vec2 t = heading / max(abs(heading.x), abs(heading.y));
    return outline * (outline_is_square ? t + 0.3476 * t * (1.0 - abs(t)) : heading);
}

// How many steps of this `stride` lead from the light's centre to its rim, near enough.
float steps_to_rim(mat2 outline, vec2 stride) {
    return abs(determinant(outline)) / max(length(vec2(stride.y, -stride.x) * outline), 1e-20);
}
#else
#define outline_at(position, depth) mat2(1.0)
#define rim(outline, heading) (heading)
#define steps_to_rim(outline, stride) (1.0 / length(stride))
#endif

// The fraction of the light whose points x have dot(x, normal) < t.
float fraction_before(mat2 outline, vec2 normal, float t) {
#if SHAPED
    normal = abs(normal * outline);
    // Along any line, a square's area is spread as a trapezoid.
    float wide = max(max(normal.x, normal.y), 1e-9), narrow = max(min(normal.x, normal.y), 1e-9);
    float beyond = max(wide + narrow - abs(t), 0.0);
    beyond = beyond < 2.0 * narrow ? beyond * beyond / (4.0 * narrow) : beyond - narrow;
    if (outline_is_square) return 0.5 + sign(t) * (0.5 - 0.5 * beyond / wide);
#endif
    return disc_fraction(t / max(length(normal), 1e-6));
}

// The radius at which a rectangle's penumbra from one cell of `side`^2 texels first touches another.
// A circle round a strip light would take in the very wall that it hangs on.
float rectangle_gap(vec2 away, float side) {
    vec2 along = max(abs(away) - side - 1.0, 0.0) / max(outline_axes.xw, THINNEST);
    return max(along.x, along.y);
}
