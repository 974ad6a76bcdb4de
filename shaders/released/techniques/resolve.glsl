#include "released/names.glsl"
#include "shadow/resolve.glsl"
