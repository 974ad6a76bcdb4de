// The camera's pass with the normal maps left out.

#define SMOOTH
#include "scene/gbuffer.frag"
