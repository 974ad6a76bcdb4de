#include "released/names.glsl"
#include "frame/gbuffer.glsl"
