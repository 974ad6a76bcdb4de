// The view for which a pass is running.

uniform int view_index;

// `bits` is a whole number in a float, as the console has no bit operations.
bool has_own_bit(float bits) {
    return fract((bits + 0.5) * exp2(-float(view_index + 1))) > 0.5;
}
