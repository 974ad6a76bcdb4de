// What has happened since the last frame.

const int TURNS = 8;  // COARSE_FRAMES of history.py

layout(std140) uniform HistoryUniforms {
    mat4 last_pixel_from_offset;  // for what stands still
    vec4 movers[8];         // spheres round all that has moved: an offset from the eye, and a radius
    vec2 jitter_step;       // in pixels: this frame's jitter less the last one's
    float mover_count;
    float light_radius;     // in metres; for a sun, as a tangent
    float most_change;      // of visibility, that the light's own move can have made
    float tile_turn;        // which of the TURNS it is for the unchanged tiles; -1 for all
    float sample_weight;    // of this frame, in the mean that is a still; 0 in a moving picture
    bool has_past;
    bool light_has_past;
    bool accumulates;       // whether the shaded picture is blended with earlier frames
};
