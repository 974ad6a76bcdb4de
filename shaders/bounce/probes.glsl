// Blends the eight probes round a point, of which only those that see it count, and those that they see.

#include "bounce/ambient.glsl"
#include "frame/packing.glsl"
#include "uniforms/probes.glsl"

uniform sampler2D probe_nodes, probe_walls, probe_faces;  // see shadows/gpu/probes.py

const float ROW = 128.0, WALL_RADIUS = 4.0;
const vec2 WALL_TILE = 2.0 * WALL_RADIUS + vec2(1.0, 2.0);  // the map, and a row of links
const float LIFT = 0.25, TOWARD_EYE = 0.3;  // in cells: off the surface, and out of its corners

// The middle of a tile's first texel, and the size of a texel.
vec4 tile_in(sampler2D tiles, float number, vec2 side) {
    vec2 texel = 1.0 / vec2(textureSize(tiles, 0));
    float row = floor((number + 0.5) / ROW);
    return vec4((vec2(number - ROW * row, row) * side + 0.5) * texel, texel);
}

// 1 / the distance to the probe's wall; see shadows/bounce/walls.py. The map's squares are cut into
// triangles along the octahedron's edges, which a bilinear filter would round off.
float nearness_of_wall(float probe, vec3 way) {
    vec4 tile = tile_in(probe_walls, probe, WALL_TILE);
    vec2 place = WALL_RADIUS * (pack_normal(way) / PACKED_ZERO - 1.0), outward = sign(place) * tile.zw;
    vec2 within = fract(0.9999 * abs(place));
    vec2 inner = tile.xy + WALL_RADIUS * tile.zw + floor(0.9999 * abs(place)) * outward;
    float past = within.x + within.y - 1.0;
    vec3 texels = vec3(textureLod(probe_walls, inner + step(0.0, past) * outward, 0.0).r,
                       textureLod(probe_walls, inner + vec2(outward.x, 0.0), 0.0).r,
                       textureLod(probe_walls, inner + vec2(0.0, outward.y), 0.0).r);
    return dot(texels, vec3(abs(past), within - max(past, 0.0)));
}

// From 1 if the point is well before the probe's wall, to almost 0 if it is past it. It falls gently at
// first, or each pole would leave an edge in the light.
float sees(float probe, vec3 cells_away) {
    float share = dot(abs(cells_away), vec3(1.0)) * nearness_of_wall(probe, cells_away + 1e-6);
    float gently = pow(clamp(share, 0.1, 1.8), 8.0);
    return probe > 0.0 ? 1.0 / (1.0 + 4.0 * gently + pow(1.3 * gently, 12.0)) : 1e-27;
}

// 1 for each of a cell's eight probes that is in sight of this one, which stands at that cell's `corner`.
mat2x4 links_of(float probe, int corner) {
    vec4 tile = tile_in(probe_walls, probe, WALL_TILE);
    ivec4 bits = ivec4(textureLod(probe_walls, tile.xy + vec2(corner, WALL_TILE.y - 1.0) * tile.zw, 0.0).r);
    return mat2x4((bits >> ivec4(0, 1, 2, 3)) & 1, (bits >> ivec4(4, 5, 6, 7)) & 1);
}

// How far a place in the lattice lies past a node, in cells as wide as those at the node.
vec3 cells_past(vec3 place, vec3 node) {
    vec3 point = sinh((place - lattice_start) / lattice_density), own = sinh((node - lattice_start) / lattice_density);
    return lattice_density * (point - own) * inversesqrt(1.0 + own * own);
}

// All that shading asks of the probes. Ten numbers take fewer registers than a probe's six faces would.
struct Gathered {
    vec3 light, mean;  // on the surface, and from all round
    vec3 gradient;     // of the luminance
    float sky;         // along the reflection
};

// The weight of the face that looks along an axis, and of the opposite one, for a normal with this much along it.
// They are exact along the axes, and for light from one half of the sphere. A shorter normal gets more of the mean.
vec2 face_weights(float along, float length_squared) {
    return 0.5 * (along * along + (1.0 - length_squared) / 3.0 + vec2(along, -along));
}

// A probe's faces look along +x, +y and +z, and then the other ways.
void add_probe(inout Gathered sum, float probe, float weight, vec3 normal, vec3 mirrored) {
    vec4 tile = tile_in(probe_faces, probe, vec2(6.0, 1.0));
    for (int axis = 0; axis < 3; axis++) {
        vec4 ahead = weight * textureLod(probe_faces, tile.xy + vec2(float(axis) * tile.z, 0.0), 0.0);
        vec4 behind = weight * textureLod(probe_faces, tile.xy + vec2(float(axis + 3) * tile.z, 0.0), 0.0);
        sum.light += mat2x3(ahead.rgb, behind.rgb) * face_weights(normal[axis], dot(normal, normal));
        sum.mean += (ahead.rgb + behind.rgb) / 6.0;
        sum.gradient[axis] += 0.5 * luminance(ahead.rgb - behind.rgb);
        sum.sky += dot(vec2(ahead.a, behind.a), face_weights(mirrored[axis], dot(mirrored, mirrored)));
    }
}

vec3 corner_at(int i) {
    return vec3(i >> 2, (i >> 1) & 1, i & 1);
}

// The shift of a node's probe, and its number.
vec4 probe_at(vec3 node) {
    float number = (node.x * lattice_shape.y + node.y) * lattice_shape.z + node.z;
    return textureLod(probe_nodes, tile_in(probe_nodes, number, vec2(1.0)).xy, 0.0);
}

// A constant would let the compiler unroll the loops, which doubles their registers.
int corner_count() {
    return has_probes ? 8 : 1;
}

// Of the eight probes round a point, whose cell begins at the node `first`. The maps of walls are coarse: beside
// a step or a column all eight may seem blind, and the least blind would rule alone, in a patch with hard
// edges. So those that see the point vote for all that they see.
mat2x4 probe_weights(vec3 offset, vec3 geometric, out vec3 first) {
    vec3 away = (offset - lattice_focus) / lattice_scale, sizes = sqrt(1.0 + away * away);
    vec3 up = normalize(geometric * sizes), from_eye = lattice_density / lattice_scale * offset / sizes;
    vec3 lift = LIFT * up - from_eye * min(TOWARD_EYE / length(from_eye), 1.0);
    vec3 place = lattice_density * sign(away) * log(abs(away) + sizes) + lattice_start + lift;
    place = clamp(place, vec3(0.0), lattice_shape - 1.001);
    first = floor(place);
    vec3 within = place - first, past_low = cells_past(place, first), past_high = cells_past(place, first + 1.0);
    float lifted = dot(up, lift), all_votes = 0.0;
    mat2x4 weights = mat2x4(0.0), votes = mat2x4(0.0);
    int i = 0;
    do {
        vec3 corner = corner_at(i), near = 1.0 - abs(within - corner);
        vec4 probe = probe_at(first + corner);
        vec3 cells_away = mix(past_low, past_high, corner) - probe.xyz;
        // A probe behind the surface may see round its edge, but knows little of the light on it.
        float in_front = 0.02 + smoothstep(-0.15, 0.2, lifted - dot(up, cells_away));
        float weight = (near.x * near.y * near.z + 1e-6) * in_front, vote = weight * sees(probe.w, cells_away);
        weights[i >> 2][i & 3] = weight;
        votes += vote * links_of(probe.w, i);
        all_votes += vote;
    } while (++i < corner_count());
    return matrixCompMult(weights, votes / all_votes + 1e-20);
}

Gathered blend_probes(vec3 first, mat2x4 weights, vec3 normal, vec3 mirrored) {
    Gathered sum = Gathered(vec3(0.0), vec3(0.0), vec3(0.0), 0.0);
    weights /= dot(weights[0] + weights[1], vec4(1.0));
    int i = 0;
    do {
        add_probe(sum, probe_at(first + corner_at(i)).w, weights[i >> 2][i & 3], normal, mirrored);
    } while (++i < corner_count());
    return sum;
}

Ambient ambient_at(vec3 offset, vec3 geometric, vec3 normal) {
    vec3 first, mirrored = reflect(normalize(offset), normal);
    mat2x4 weights = probe_weights(offset, geometric, first);
    Gathered found = blend_probes(first, weights, normal, mirrored);
    vec3 gradient = found.gradient / (max(luminance(found.mean), length(found.gradient) / 0.8) + 1e-20);
    // In the open, the sky fills this share of a face that looks along the reflection.
    float sky = found.sky / max(0.5 + 0.5 * mirrored.y, 0.4);
    vec3 light = max(found.light, 0.05 * found.mean);
    Ambient around = Ambient(light / (1.0 + dot(gradient, normal)), gradient, smoothstep(0.15, 0.85, sky));
    if (has_probes) return around;
    return open_sky(normal);
}
