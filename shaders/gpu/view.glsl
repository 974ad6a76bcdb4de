// The view in use. Every wrapper calls `use_view` before the pass's own code, which then sees that
// view's map and constants as if there were no other.

int view_index = 0;

void use_view(int view);

// `bits` is a whole number in a float, as the console has no bit operations.
bool has_own_bit(float bits) {
    return fract((bits + 0.5) * exp2(-float(view_index + 1))) > 0.5;
}
