#include "released/names.glsl"
#include "shadow/map.glsl"
