// Stands in for shadow/pyramid/search.glsl in the porting kit.

#include "shadow/receiver.glsl"

// A min-max pyramid of the map could say so early. Without one, the sweep finds it out.
bool in_umbra(Receiver r, float radius) {
    return false;
}
