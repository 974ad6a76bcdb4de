// Notes: what a kernel tells the pixel inspector about its work. In a frame they compile to nothing.
// To trace a texel, each fragment of a target NOTES wide runs the kernel for it, and keeps one note.

#include "gpu/atlas.glsl"

// The kinds of note, as in lab/inspection.py. Each has three numbers.
const float NOTE_READ = 1.0;   // any texture read: where, from 0 to 1, and the side of a square map
const float NOTE_TEST = 2.0;   // a point of the light: its position in the map, and 1 if it is open
const float NOTE_SPOKE = 3.0;  // a spoke of the light: its end on the rim, and the number of spokes
const float NOTE_BITS = 4.0;   // that spoke's hidden bits: the low 16, the high ones, and their layer
const float NOTE_EDGE = 5.0;   // the light is open where dot(point, xy) < z
const float NOTE_SHARED = 6.0; // whether the filter gathers the neighbours' samples, across and up

#ifdef NOTES
int notes_taken = 0, reads_taken = 0, wanted_note = -1;
vec4 kept_note = vec4(0.0);
float traced_row = 0.0;  // of the view that the kernel begins in; the inspector shows no other

void take_note(float kind, vec3 facts) {
    if (notes_taken++ == wanted_note) kept_note = vec4(facts, kind);
}

vec2 noted(vec2 uv, ivec2 size) {
    if (reads_taken++ == 0) traced_row = atlas_row;
    bool is_map = atlas_row == traced_row && abs(float(size.y) * atlas_share - float(size.x)) < 0.5;
    take_note(NOTE_READ, vec3(uv.x, uv.y / atlas_share - atlas_row, is_map ? size.x : 0));
    return uv;
}

ivec2 noted(ivec2 texel, ivec2 size) {
    noted((vec2(texel) + 0.5) / vec2(size), size);
    return texel;
}

#define NOTED_READ(sampler, place) sampler, noted(place, textureSize(sampler, 0))
#define texture(sampler, uv) texture(NOTED_READ(sampler, uv))
#define textureLod(sampler, uv, level) textureLod(NOTED_READ(sampler, uv), level)
#define textureGather(sampler, uv) textureGather(NOTED_READ(sampler, uv))
#define textureGatherOffset(sampler, uv, by, channel) textureGatherOffset(NOTED_READ(sampler, uv), by, channel)
#define texelFetch(sampler, texel, level) texelFetch(NOTED_READ(sampler, texel), level)
#else
#define take_note(kind, facts)
#endif
