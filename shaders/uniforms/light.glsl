// The light that is being drawn, as shading sees it.

layout(std140) uniform LightUniforms {
    vec4 light_place;       // its offset from the eye and 1, or the way to the sun and 0
    vec3 light_forward;
    float target_distance;  // at which it has its stated intensity
    vec3 light_color;
    float light_range;
    vec3 rect_across;       // from a rectangle's centre to its side
    float rect_gain;        // 1 / its irradiance at the target; 0 for any other light
    vec3 rect_up;           // from its centre to its top
    float glow_radius;      // a bulb's own radius; 0 for any other light
    vec2 cone_cosines;      // where its light ends, and where it is whole
    bool is_further_light;  // another one is drawn after it
    bool has_inner_cone;    // then it fades between those cosines as glTF has it
    vec2 fog_shares;        // a sun's, among all suns: of the fog's plain light, and of its glow
};
