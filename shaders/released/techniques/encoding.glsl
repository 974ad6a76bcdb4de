#include "released/names.glsl"
#include "shadow/encoding.glsl"
