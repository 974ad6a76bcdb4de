// The sky, the fog, the effects and the tone curve. Only the picture's passes include it.

layout(std140) uniform LookUniforms {
    vec4 backdrop;        // an sRGB colour that replaces the sky if its alpha is 1
    vec3 fog_color;
    float fog_density;    // per metre
    vec3 zenith_color;
    float cloud_cover;
    vec3 sun_color;
    bool has_sky;
    vec3 sun_forward;
    float exposure;
    vec3 bounce_color;    // of the light that the ground throws back
    bool tone_map;
    vec3 ambient_tint;
    float occlusion_radius;  // in metres
    vec3 light_from_above;   // this and the next are for a sky with no image
    float openness;          // 1 if the eye is in the open, and 0 if it sees no sky
    vec3 light_from_below;
    vec2 fog_bounds;      // the scene's ceiling above the eye, and the distance to its far side
    float tile_fraction;  // an EDRAM tile's width over the whole width; 0 hides the borders
    vec4 bodies[128];     // four to a lamp: centre and shape, the ways to its side and top, radiance and whether it has moved
};
