// How far down the blockers of the first layer are solid.

#include "shadow/receiver.glsl"
#include "techniques/seed.glsl"

uniform sampler2D undersides;

// 0 where there is none.
float underside_height(vec2 position) {
    return 1.0 - textureLod(undersides, cell_centre(position, 2.0) * map_texel, 0.0).r;
}

// A receiver that is itself an underside is wound the wrong way, and would make the air solid. It
// shows on two opposite sides of the point, where the base of a wall shows on one.
bool trusts_undersides(Receiver r) {
    vec4 off_plane;
    for (int i = 0; i < 4; i++) {
        vec2 away = cell_centre(r.position + 6.0 * vec2(QUAD_X[i], QUAD_Y[i]), 2.0) - r.position;
        off_plane[i] = abs(underside_height(r.position + away) - r.height - dot(r.slope, away));
    }
    return smallest(max(off_plane, off_plane.zwxy)) > r.bias + 0.5 * length(r.slope);
}

// The rise of a blocker's foot, given that of its top. They are equal for a sheet.
float foot_rise(Receiver r, vec2 position, float rise) {
    float height = underside_height(position);
    return height > 0.0 ? clamp(height - r.height, 1e-3 * rise, rise) : rise;
}
