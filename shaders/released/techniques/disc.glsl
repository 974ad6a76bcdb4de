#include "released/names.glsl"
#include "shadow/disc.glsl"
