// What the light's centre sees edge-on is in no map, or is too thin there for any tap to find. So the
// largest such triangles are tested exactly. Masks are ORed, so one that a map also shows does no harm.

#include "techniques/sweep/bits.glsl"
#include "uniforms/edge_on.glsl"

// The rays from a receiver: `centre + across(x)` goes to the point x of the light.
struct Rays {
    vec3 origin, centre;
    vec3 end;  // a ray has reached the light where its dot product with this is 1; 0 for a sun
};

vec3 across(vec2 x) {
    return mat2x3(offset_from_map) * (penumbra_scale * x);
}

Rays rays_of(Receiver r) {
    vec4 point = offset_from_map * vec4(r.position, r.height, 1.0), light = offset_from_map[2];
    vec3 origin = point.xyz / point.w, centre = light.xyz - origin * light.w;
    vec3 facing = sphere_radius > 0.0 ? centre : cross(offset_from_map[0].xyz, offset_from_map[1].xyz);
    // A sphere's outline lies a little nearer than its centre.
    float nearer = max(1.0 - sphere_radius * sphere_radius * light.w * light.w / dot(centre, centre), 1e-6);
    return Rays(origin, centre, facing * (light.w / (nearer * dot(facing, centre))));
}

// Four planes through the origin: a ray meets the triangle if it is in front of them all. Three hold
// its edges, and one parts the rays that end before it from those that end behind it.
mat4x3 planes_of(int triangle, Rays rays, out float side) {
    vec3 a = edge_on_corners[3 * triangle].xyz - rays.origin;
    vec3 b = edge_on_corners[3 * triangle + 1].xyz - rays.origin;
    vec3 c = edge_on_corners[3 * triangle + 2].xyz - rays.origin;
    vec3 normal = cross(b - a, c - a);
    float volume = dot(normal, a);
    side = volume / length(normal);
    return sign(volume) * mat4x3(cross(a, b), cross(b, c), cross(c, a), normal - volume * rays.end);
}

// For each plane, how far in front of it any ray gets.
vec4 most_in_front(mat4x3 planes, Rays rays, mat2 outline) {
    outline *= sphere_radius > 0.0 ? 1.25 : 1.0;  // for its lean
    vec4 x = across(outline[0]) * planes, y = across(outline[1]) * planes;
    return rays.centre * planes + (outline_is_square ? abs(x) + abs(y) : sqrt(x * x + y * y));
}

// A bit for each triangle that may hide some of the light. The receiver's own does not count.
uint triangles_over(Receiver r) {
    Rays rays = rays_of(r);
    float depth = offset_from_map[2].w > 0.0 ? length(rays.centre) / offset_from_map[2].w : 1.0;
    float own = (0.05 + 2.0 * normal_offset_texels) * texel_width * depth;
    uint found = 0u;
    for (int i = 0; i < int(edge_on_count); i++) {
        float side;
        mat4x3 planes = planes_of(i, rays, side);
        if (abs(side) > own && smallest(most_in_front(planes, rays, r.outline)) > 0.0) found |= 1u << i;
    }
    return found;
}

// There must be at least one of these `triangles`.
uint hidden_by_triangles(Receiver r, uint triangles, vec2 rim_point, float rounding) {
    Rays rays = rays_of(r);
    uint hidden = 0u;
    do {
        float side;
        mat4x3 planes = planes_of(findLSB(triangles), rays, side);
        vec4 first = rays.centre * planes, rate = across(rim_point) * planes;
        bvec4 enters = greaterThan(rate, vec4(0.0));
        vec4 crossing = clamp(-first / mix(min(rate, -1e-30), rate, enters), 0.0, 1.0);
        float from = largest(mix(vec4(0.0), crossing, enters)), to = smallest(mix(crossing, vec4(1.0), enters));
        hidden |= bits_between(from, max(from, to), rounding);
        triangles &= triangles - 1u;
    } while (triangles != 0u);
    return hidden;
}

// What some receivers find of the triangles, with a bit for each.
struct Sightings {
    uvec4 reached;  // for each of its planes: a ray gets in front of it
    uvec2 sides;    // a receiver lies before the triangle, and one behind it
};

void add_sightings(inout Sightings seen, Receiver r) {
    Rays rays = rays_of(r);
    for (int i = 0; i < int(edge_on_count); i++) {
        float side;
        vec4 most = most_in_front(planes_of(i, rays, side), rays, r.outline);
        seen.reached |= uvec4(greaterThan(most, vec4(0.0))) << i;
        seen.sides |= uvec2(side > 0.0, side < 0.0) << i;
    }
}

// Whether any may shade the flat patch between those receivers. It cannot, if they all lie on one
// side of it, and no ray from any of them gets in front of one plane.
bool any_triangle_over(Sightings seen) {
    return ((seen.reached.x & seen.reached.y & seen.reached.z & seen.reached.w) | (seen.sides.x & seen.sides.y)) != 0u;
}
