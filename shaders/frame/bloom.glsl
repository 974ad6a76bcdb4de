// Spreads the bright cells with a lens's glare: a narrow core, and a long tail that ends at `reach`.

uniform sampler2D bright;
uniform float reach;  // as a share of the picture's height

vec4 kernel(ivec2 cell) {
    float radius = max(reach * float(target_size.y), 1.0);
    int steps = int(radius);
    vec4 sum = vec4(0.0);
    for (int y = -steps; y <= steps; y++) {
        for (int x = -steps; x <= steps; x++) {
            float squared = float(x * x + y * y) / (radius * radius), window = max(1.0 - squared, 0.0);
            sum += window * window / (0.08 + squared) * fetch(bright, cell + ivec2(x, y));
        }
    }
    return sum / sum.a;
}
