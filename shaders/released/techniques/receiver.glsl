#include "released/names.glsl"
#include "shadow/receiver.glsl"
