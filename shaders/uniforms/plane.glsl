// The plane on which a light's windows lie, for finding the receivers on it. A bulb has six.

#include "gpu/view.glsl"

struct LightPlane {
    mat4 from_offset;
    vec4 bounds;  // of what the light can reach: left, bottom, right and top
};

layout(std140) uniform PlaneUniforms {
    float fade_distance;  // from the camera, where shadows end
    LightPlane planes[6];
};
