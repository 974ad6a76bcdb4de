#include "released/names.glsl"
#include "shadow/denoise.glsl"
