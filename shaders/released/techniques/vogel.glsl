#include "released/names.glsl"
#include "shadow/vogel.glsl"
