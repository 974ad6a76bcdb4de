#include "scene/gbuffer.frag"
